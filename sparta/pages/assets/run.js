// An error names a passage and, on each side, the spans at fault: [label, first word, end word].
const CONTEXT_WORDS = 40;
const kinds = Object.keys(data.kinds);
let kind = kinds.find((name) => data.errors.some((error) => error.kind === name)) ?? kinds[0];

function side(heading, words, spans, atFault, [from, to]) {
  const text = make("p", { class: "text", dir: "auto" }, from > 0 ? "… " : "");
  let position = from;
  for (const [label, start, end] of spans) {
    if (end <= from || start >= to) continue;
    const role = atFault.some((span) => span[1] === start) ? "fault" : "aside";
    text.append(words.slice(position, start).map((word) => `${word} `).join(""));
    text.append(mark(words.slice(start, end).join(" "), label, { class: role }), " ");
    position = end;
  }
  text.append(words.slice(position, to).join(" "), to < words.length ? " …" : "");
  return make("div", {}, make("h4", {}, heading), text);
}

function errorCard(error) {
  const passage = data.passages[error.passage];
  const byline = make("div", { class: "byline" }, make("h3", {}, `${error.labels.join(" → ")}`));
  byline.append(make("span", {}, passage.where), make("span", {}, passage.language));
  const atFault = [...error.gold, ...error.predicted];
  const pair = make("div", { class: "pair" });
  if (atFault.length) {
    const from = Math.max(0, Math.min(...atFault.map((span) => span[1])) - CONTEXT_WORDS);
    const range = [from, Math.max(...atFault.map((span) => span[2])) + CONTEXT_WORDS];
    pair.append(side("Gold", passage.words, passage.gold, error.gold, range));
    pair.append(side("Predicted", passage.words, passage.predicted, error.predicted, range));
    return make("article", { class: "card" }, byline, pair);
  }
  const verdicts = error.kind === "missed" ? ["protest", "no protest"] : ["no protest", "protest"];
  pair.append(make("h4", {}, `Gold: ${verdicts[0]}`), make("h4", {}, `Predicted: ${verdicts[1]}`));
  const text = make("p", { class: "text", dir: "auto" }, passage.words.join(" "));
  return make("article", { class: "card" }, byline, pair, text);
}

function update() {
  const [label, language] = [byId("label").value, byId("language").value];
  const errors = data.errors.filter(
    (error) =>
      (!label || error.labels.includes(label)) &&
      (!language || data.passages[error.passage].language === language),
  );
  const ofKind = (name) => errors.filter((error) => error.kind === name);
  kinds.forEach((name, index) => {
    const chip = byId("kinds").children[index];
    chip.setAttribute("aria-pressed", name === kind);
    chip.lastChild.textContent = thousands(ofKind(name).length);
  });
  byId("meaning").textContent = data.kinds[kind];
  showList(ofKind(kind), errorCard, "errors");
}

for (const name of kinds) {
  const onclick = () => {
    kind = name;
    update();
  };
  byId("kinds").append(make("button", { class: "chip", onclick }, name, make("b", {})));
}
const options = (values) => [...new Set(values)].sort().map((value) => make("option", {}, value));
byId("label").append(...options(data.errors.flatMap((error) => error.labels)));
byId("language").append(...options(data.passages.map((passage) => passage.language)));
byId("label").onchange = byId("language").onchange = update;
update();
