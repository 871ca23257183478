// A passage has gold's answer and then each system's. A case says what is at fault in each.
const CONTEXT_WORDS = 40;
const DIFFERENCES = 2;
const isPair = data.systems.length > 1;
const sides = isPair ? ["Gold", "A", "B"] : ["Gold", "Predicted"];
const differenceKinds = {
  first: ["only A is right", `${data.systems[0]} has these right, and ${data.systems[1]} does not.`],
  second: ["only B is right", `${data.systems[1]} has these right, and ${data.systems[0]} does not.`],
  both: ["both are wrong", "Both are wrong, in different ways."],
};
const paragraph = (...children) => make("p", { class: "text", dir: "auto" }, ...children);
const sideBySide = (columns) => make("div", { class: "sides" }, ...columns);

// A span is [label, first word, end word].
function spanSides({ text: words, answers }, faults) {
  const from = Math.max(0, Math.min(...faults.flat().map((span) => span[1])) - CONTEXT_WORDS);
  const to = Math.max(...faults.flat().map((span) => span[2])) + CONTEXT_WORDS;
  const column = (spans, side) => {
    const text = paragraph(from > 0 ? "… " : "");
    const own = [...faults[side], ...faults[0]].map(String);
    let position = from;
    for (const span of spans) {
      const [label, start, end] = span;
      if (end <= from || start >= to) continue;
      text.append(words.slice(position, start).map((word) => `${word} `).join(""));
      const role = own.includes(String(span)) ? "fault" : "aside";
      text.append(mark([words.slice(start, end).join(" ")], label, { class: role }), " ");
      position = end;
    }
    text.append(words.slice(position, to).join(" "), to < words.length ? " …" : "");
    return make("div", {}, make("h4", {}, sides[side]), text);
  };
  return [sideBySide(answers.map(column))];
}

function classSides({ text, answers }) {
  const verdicts = answers.map((answer, side) => make("h4", {}, `${sides[side]}: ${answer}`));
  return [sideBySide(verdicts), paragraph(text.join(" "))];
}

// An answer is the number of each sentence's event, and a fault is [sentence, event].
function eventSides({ text, answers }, faults) {
  const atFault = new Set(faults[0].map(([sentence]) => sentence));
  const badge = (event) => make("td", {}, make("b", { class: "badge", style: `--colour:hsl(${event * 137} 60% 48%)` }, event));
  const row = (sentence, index) =>
    make("tr", { class: atFault.has(index) ? "fault" : "muted" }, ...answers.map((events) => badge(events[index])), make("td", { dir: "auto" }, sentence));
  const head = make("tr", {}, ...[...sides, "Sentence"].map((name) => make("th", {}, name)));
  return [make("table", { class: "groups" }, make("thead", {}, head), make("tbody", {}, ...text.map(row)))];
}

function choices(id, values) {
  const known = [...new Set(values)].sort();
  byId(id).replaceChildren(make("option", { value: "" }, "all"), ...known.map((value) => make("option", { value }, value)));
  byId(id).parentElement.hidden = !known.length;
  return (byId(id).value = known.includes(state[id]) ? state[id] : "");
}

function drawErrors() {
  const name = (byId("level").value = Object.hasOwn(data.levels, state.level) ? state.level : Object.keys(data.levels)[0]);
  const list = (byId("listed").value = !isPair ? 0 : ["0", "1"].includes(state.listed) ? Number(state.listed) : DIFFERENCES);
  const { passages, cases, kinds: mistakes } = data.levels[name];
  const label = choices("label", cases.flatMap((found) => found.labels));
  const language = choices("language", passages.map((passage) => passage.language));
  const wanted = cases.filter(
    (found) =>
      found.list === list &&
      (!label || found.labels.includes(label)) &&
      (!language || passages[found.passage].language === language),
  );
  const named = Object.entries(mistakes).map(([kind, meaning]) => [kind, [kind, meaning]]);
  const kinds = new Map(list === DIFFERENCES ? Object.entries(differenceKinds) : named);
  const ofKind = (kind) => wanted.filter((found) => found.kind === kind);
  const all = [...kinds.keys()];
  const chosen = kinds.has(state.kind) ? state.kind : (all.find((kind) => ofKind(kind).length) ?? all[0]);
  const chip = ([kind, [text]]) => {
    const attributes = { class: "chip", "data-key": kind, "aria-pressed": kind === chosen };
    return make("button", { ...attributes, onclick: () => change({ kind }) }, text, make("b", {}, thousands(ofKind(kind).length)));
  };
  byId("kinds").replaceChildren(...[...kinds].map(chip));
  byId("meaning").textContent = kinds.get(chosen)[1];
  const card = (found) => {
    const passage = passages[found.passage];
    const heading = make("h3", {}, found.labels.join(" → ") || kinds.get(chosen)[0]);
    const byline = make("div", { class: "byline" }, heading, make("span", {}, passage.where), make("span", {}, passage.language));
    const body = { spans: spanSides, events: eventSides }[name] ?? classSides;
    return make("article", { class: "card" }, byline, ...body(passage, found.faults));
  };
  paged(ofKind(chosen), list === DIFFERENCES ? "difference" : "error", (shown) => shown.map(card));
}

for (const id of ["listed", "level", "label", "language"]) byId(id).onchange = () => change({ [id]: byId(id).value });
start(drawErrors);
