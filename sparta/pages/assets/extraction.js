// A part of an article is plain text, or a span: [text, label, confidence step, confidence].
const PREVIEW_CHARACTERS = 4000;
const labels = Object.keys(data.labels);
const filter = { labels: new Set(labels), step: 0, chosen: null };
const isSpan = (part) => typeof part !== "string";
const textOf = (part) => (isSpan(part) ? part[0] : part);
const plain = (text) => text.trim().replace(/\s+/g, " ").toLowerCase();
const passes = (part) => isSpan(part) && filter.labels.has(part[1]) && part[2] >= filter.step;
const isChosen = (label, text) => filter.chosen?.label === label && filter.chosen.name === plain(text);

function matches(article, query) {
  const wanted = (part) => passes(part) && (!filter.chosen || isChosen(part[1], part[0]));
  if (!article.parts.some(wanted)) return false;
  if (!query) return true;
  const text = article.parts.map(textOf).join("");
  article.searched ??= plain([article.id, article.title, article.details, text].join(" "));
  return article.searched.includes(query);
}

function articleCard(article, _index, _all, limit = PREVIEW_CHARACTERS) {
  const byline = make("div", { class: "byline" }, make("h3", {}, article.title ?? article.id));
  const details = article.details.map(([name, value]) => `${name}: ${value}`);
  if (article.title) details.unshift(article.id);
  if (article.probability !== null) details.push(`protest probability ${article.probability.toFixed(2)}`);
  byline.append(...details.map((detail) => make("span", {}, detail)));

  const paragraph = () => make("p", { class: "text", dir: "auto" });
  const card = make("article", { class: "card" }, byline, paragraph());
  let length = 0;
  for (const part of article.parts) {
    const text = textOf(part);
    if (passes(part)) {
      card.lastChild.append(mark([text], part[1], { title: `${part[1]}, confidence ${part[3].toFixed(2)}` }));
    } else {
      text.slice(0, limit - length).split(/\r?\n\s*\n/).forEach((piece, index) => {
        if (index) card.append(paragraph());
        card.lastChild.append(piece);
      });
    }
    length += text.length;
    if (length > limit) {
      const onclick = () => card.replaceWith(articleCard(article, 0, [], Infinity));
      card.append(make("button", { class: "plain", onclick }, "Show the whole article"));
      break;
    }
  }
  return card;
}

function labelChip(label) {
  const style = `--colour:${data.labels[label].colour}`;
  const onclick = (event) => {
    if (event.detail === 2) filter.labels = new Set([label]);
    else if (!filter.labels.delete(label)) filter.labels.add(label);
    if (!filter.labels.has(filter.chosen?.label)) filter.chosen = null;
    update();
  };
  return make("button", { class: "chip", style, onclick }, label, make("b", {}));
}

function topCard({ label, heading, byStep }) {
  const rows = byStep[filter.step];
  const bar = ([text, count]) => {
    const onclick = () => {
      filter.chosen = isChosen(label, text) ? null : { label, name: plain(text) };
      filter.labels.add(label);
      update();
    };
    const style = `--colour:${data.labels[label].colour};--share:${(100 * count) / rows[0][1]}%`;
    const attributes = { class: "bar", style, onclick, "aria-pressed": isChosen(label, text) };
    return make("button", attributes, make("span", {}, text), make("b", {}, thousands(count)));
  };
  const body = rows.length ? rows.map(bar) : [make("p", { class: "muted" }, "None found.")];
  return make("section", { class: "card", "data-top": label }, make("h3", {}, heading), ...body);
}

function update() {
  filter.step = Number(byId("confidence").value);
  byId("threshold").value = (filter.step / data.steps).toFixed(2);
  labels.forEach((label, index) => {
    const chip = byId("labels").children[index];
    const total = data.labels[label].totals.slice(filter.step).reduce((a, b) => a + b, 0);
    chip.setAttribute("aria-pressed", filter.labels.has(label));
    chip.lastChild.textContent = thousands(total);
  });
  const listed = ({ label, byStep }) => byStep[filter.step].some(([text]) => isChosen(label, text));
  if (!data.top.some(listed)) filter.chosen = null;
  byId("top").replaceChildren(...data.top.map(topCard));
  const query = plain(byId("search").value);
  paged(data.articles.filter((article) => matches(article, query)), "article", (shown) => shown.map(articleCard));
}

byId("labels").append(...labels.map(labelChip));
byId("confidence").oninput = byId("search").oninput = update;
start(update);
