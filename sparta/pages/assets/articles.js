// Articles with their spans, evidence and search hits marked, and the view that lists them.
const [PREVIEW, OPENING, CONTEXT, MOST_EXCERPTS] = [2000, 300, 200, 10];
const plain = (text) => text.trim().replace(/\s+/g, " ").toLowerCase();
const listed = (name) => new URLSearchParams(state[name]).getAll("");

// A layer is sorted ranges, each starting with its start and end, and a function that wraps one.
function layered(text, from, to, [layer, ...inner]) {
  if (from >= to) return [];
  if (!layer) return [text.slice(from, to)];
  const [ranges, wrap] = layer;
  const nodes = [];
  for (const range of ranges) {
    if (range[0] >= to) break;
    const [start, end] = [Math.max(range[0], from), Math.min(range[1], to)];
    if (start >= end) continue;
    nodes.push(...layered(text, from, start, inner), wrap(layered(text, start, end, inner), range));
    from = end;
  }
  return [...nodes, ...layered(text, from, to, inner)];
}

const hitLayer = (text) => [search(state.search).hits(text), (nodes) => make("span", { class: "hit" }, ...nodes)];
const withHits = (text) => layered(text, 0, text.length, [hitLayer(text)]);

// The opening of a long text, and the words around each of some ranges.
function excerpts(text, ranges, opening) {
  const wordStart = (at) => Math.max(0, at + text.slice(Math.max(0, at), at + 30).search(/\s/) + 1);
  const padded = ranges.map(([start, end]) => [start > CONTEXT ? wordStart(start - CONTEXT) : 0, wordStart(end + CONTEXT)]);
  const joined = opening ? [[0, wordStart(opening)]] : [];
  for (const [start, end] of padded.sort((a, b) => a[0] - b[0])) {
    if (joined.length && start <= joined.at(-1)[1]) joined.at(-1)[1] = Math.max(end, joined.at(-1)[1]);
    else joined.push([start, end]);
  }
  return joined.map(([start, end]) => [start, Math.min(end, text.length)]);
}

function marked([text, spans, evidence], { event, isShown = () => true, isSought = isShown }, isWhole) {
  const own = evidence.filter((range) => range[2] === event?.event);
  const sentences = own.filter((range) => range[3] === "sentence");
  const words = own.filter((range) => range[3] !== "sentence");
  const isAside = ([start, end]) => event && !own.some((range) => range[0] < end && start < range[1]);
  const spanMark = (nodes, span) => {
    const title = `${data.labels[span[2]].name}, confidence ${span[3].toFixed(2)}`;
    return mark(nodes, span[2], { title, class: isAside(span) ? "aside" : "" });
  };
  const hits = hitLayer(text);
  const layers = [
    [sentences, (nodes) => make("span", { class: "evidence" }, ...nodes)],
    [spans.filter((span) => isShown(span, text)), spanMark],
    [words, (nodes, range) => make("b", { title: `The ${range[3]} was read from here` }, ...nodes)],
    hits,
  ];
  if (isWhole || text.length <= PREVIEW) return layered(text, 0, text.length, layers);
  const sought = event ? own : spans.filter((span) => isSought(span, text)).slice(0, MOST_EXCERPTS);
  const parts = excerpts(text, [...hits[0].slice(0, MOST_EXCERPTS), ...sought], OPENING);
  const gap = () => make("span", { class: "muted" }, " […] ");
  return parts.flatMap(([start, end]) => [...layered(text, start, end, layers), ...(end < text.length ? [gap()] : [])]);
}

function articleCard(article, marking) {
  const isWhole = state.whole === String(article.index);
  const heading = article.title ? marked(article.title, marking, isWhole) : withHits(article.id);
  const details = [...(article.title ? [["id", article.id]] : []), ...article.details];
  if (article.probability !== null) details.push(["protest probability", article.probability.toFixed(2)]);
  const detail = ([name, value]) => make("span", {}, `${name}: `, ...marked([value, [], []], {}, isWhole));
  const byline = make("div", { class: "byline" }, make("h3", { dir: "auto" }, ...heading), ...details.map(detail));
  const body = article.body.map((stretch) => make("p", { class: "text", dir: "auto" }, ...marked(stretch, marking, isWhole)));
  const card = make("article", { class: "card" }, byline, ...body);
  if (article.texts.some((text) => text.length > PREVIEW)) {
    const onclick = () => change({ whole: isWhole ? "" : String(article.index), page: state.page ?? "" });
    const attributes = { class: "plain", onclick, "data-key": `whole ${article.index}` };
    byline.append(make("button", attributes, isWhole ? "Show less" : "Show the whole article"));
  }
  if (!article.whole) card.append(make("p", { class: "caption" }, "The rest of this article was left out to keep the page small."));
  if (!marking.event && article.events.length) {
    const onclick = () => change({ ...cleared(), view: "", search: article.id }, "count");
    byline.append(make("button", { class: "link", onclick }, counted(article.events.length, "event")));
  }
  return card;
}

function drawArticles() {
  const labels = listed("labels").filter((label) => Object.hasOwn(data.labels, label));
  const [chosenLabel, chosenText] = listed("span");
  const live = data.stops.filter((_, stop) => Object.values(data.totals).some((totals) => totals[stop]));
  const least = slider("span-confidence", live);
  const stop = data.stops.findLastIndex((value) => value <= least);
  const isShown = (span) => span[3] >= least && (!labels.length || labels.includes(span[2]));
  const isChosen = (label, text) => label === chosenLabel && plain(text) === plain(chosenText ?? "");
  const isSought = (span, text) =>
    isShown(span) && (!chosenLabel || (span[2] === chosenLabel && isChosen(span[2], text.slice(span[0], span[1]))));
  const { hasArticle } = search(state.search);
  const hasSpan = ([text, spans]) => spans.some((span) => isSought(span, text));
  const found = articles.filter((article) => stretchesOf(article).some(hasSpan) && hasArticle(article));

  const total = (label) => data.totals[label].slice(stop).reduce((a, b) => a + b, 0);
  drawChips("labels", Object.entries(data.labels).map(([label, { name, colour }]) => [label, name, total(label), colour]));
  const topCard = ([label, byStop]) => {
    const row = ([text, count]) => [text, count, isChosen(label, text), { span: isChosen(label, text) ? "" : asList([label, text]) }];
    const { heading, colour } = data.labels[label];
    return make("section", { class: "card", "data-top": label, style: `--colour:${colour}` }, make("h3", {}, heading), ...bars(label, byStop[stop].map(row)));
  };
  byId("top").replaceChildren(...Object.entries(data.top).map(topCard));
  drawActive(found.length, articles.length, "article", {
    labels: labels.map((label) => data.labels[label].name).join(", "),
    span: chosenLabel && `${data.labels[chosenLabel]?.name} “${chosenText}”`,
    "span-confidence": least && `confidence ≥ ${least}`,
  });
  paged(found, "article", (shown) => shown.map((article) => articleCard(article, { isShown, isSought })));
}
