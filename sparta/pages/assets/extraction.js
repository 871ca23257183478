// The controls that the two views share.
const asList = (values) => String(new URLSearchParams(values.map((value) => ["", value])));
const cleared = () => Object.fromEntries(Object.keys(state).map((name) => [name, ["view", "order"].includes(name) ? state[name] : ""]));

// On a phone, what a tap has chosen would be below the screen's edge.
function choose(changes, isPointer) {
  change(changes);
  if (isPointer && matchMedia("(max-width: 760px)").matches) byId("list").scrollIntoView();
}

// Every stop after the first leaves something out. Returns the least confidence that passes.
function slider(name, live) {
  const least = data.stops.includes(Number(state[name])) ? Number(state[name]) : 0;
  const input = byId("confidence");
  input.max = Math.max(0, live.length - 1);
  input.value = Math.min(input.max, live.filter((stop) => stop < least).length);
  input.parentElement.hidden = live.length < 2;
  input.oninput = () => change({ [name]: Number(input.value) ? String(live[input.value]) : "" });
  input.ariaValueText = byId("threshold").value = least ? `≥ ${least}` : "any";
  return least;
}

// With no chip pressed, everything passes. So one press shows a label or a form alone.
function drawChips(name, choices) {
  const chosen = listed(name);
  const chip = ([value, text, count, colour]) => {
    const pressed = chosen.includes(value);
    const onclick = () => change({ [name]: asList(pressed ? chosen.filter((other) => other !== value) : [...chosen, value]) });
    const attributes = { class: `chip ${name}`, style: `--colour:${colour}`, onclick, "data-key": `chip ${value}`, "aria-pressed": pressed };
    return make("button", attributes, text, make("b", {}, thousands(count)));
  };
  byId("chips").replaceChildren(...choices.map(chip));
}

function bars(name, rows) {
  const bar = ([text, count, pressed, changes]) => {
    const onclick = (click) => choose(changes, click.detail);
    const attributes = { class: "bar", style: `--share:${(100 * count) / rows[0][1]}%`, onclick, "data-key": `${name} bar ${text}`, "aria-pressed": pressed };
    return make("button", attributes, make("span", {}, text), make("b", {}, thousands(count)));
  };
  return rows.length ? rows.map(bar) : [make("p", { class: "muted" }, "None found.")];
}

function drawActive(count, total, noun, filters) {
  const { id, query } = search(state.search);
  const active = Object.entries({ search: id ? `id ${id}` : query.trim() && `search: ${query}`, ...filters }).filter(([, text]) => text);
  const button = (text, changes, attributes = { class: "link" }) => make("button", { ...attributes, onclick: () => change(changes, "count") }, text);
  const buttons = active.map(([name, text]) => button(text, { [name]: "" }, { class: "chip removable", title: "Remove this filter" }));
  if (id) buttons.push(button("Search the text instead", { search: `"${id}"` }));
  if (active.length) buttons.push(button("Clear", cleared()));
  byId("count").textContent = `${active.length ? `${thousands(count)} of ` : ""}${counted(total, noun)}`;
  byId("active").replaceChildren(...buttons);
}

function drawExtraction() {
  const view = events.length && state.view !== "articles" ? "events" : "articles";
  byId("results").className = `of-${view}`;
  for (const name of ["events", "articles"]) byId(`show-${name}`).ariaPressed = name === view;
  if (byId("search").value !== (state.search ?? "")) byId("search").value = state.search ?? "";
  (view === "events" ? drawEvents : drawArticles)();
}

byId("show-events").onclick = () => change({ view: "" });
byId("show-articles").onclick = () => change({ view: "articles" });
byId("search").oninput = () => change({ search: byId("search").value });
let drawnWidth = innerWidth;
onresize = () => {
  if (innerWidth !== drawnWidth) change({ page: state.page ?? "" });
  drawnWidth = innerWidth;
};
start(drawExtraction);
