// The job's articles and events, and finding words in them.
const articles = JSON.parse(byId("articles-data").textContent);
const events = JSON.parse(byId("events-data").textContent).map((row) => {
  const event = { reports: [], week: null };
  data.columns.forEach((column, index) => (event[column] = row[index]));
  return event;
});
const SEARCHED = `evidence place admin1 country place_text date date_text size_text form participants
  organizers targets facilities triggers event`.split(/\s+/);
const MOST_MARKED = 2000; // In one text. One letter can occur far more often than a browser can mark it.
const eventById = new Map(events.map((event) => [event.event, event]));

// A stretch of an article is [text, spans, evidence].
const stretchesOf = (article) => (article.title ? [article.title, ...article.body] : article.body);
articles.forEach((article, index) => {
  article.index = index;
  article.texts = [...stretchesOf(article).map(([text]) => text), ...article.details.map(([, value]) => value), article.id];
  for (const id of article.events) eventById.get(id)?.reports.push(article);
});
for (const event of events) event.searched = SEARCHED.map((column) => event[column]).join("|");

// "Bogota" finds "Bogotá". A pattern needs no second copy of the text, and says where its hits are.
const bare = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").normalize().toLowerCase();
const spellings = { "'": "’", "-": "‐‑–" };
for (const letter of Array.from({ length: 0x1f00 - 0xc0 }, (_, n) => String.fromCharCode(0xc0 + n))) {
  if (letter.normalize("NFD") !== letter) spellings[bare(letter)] = (spellings[bare(letter)] ?? "") + letter;
}

function patternOf(term) {
  const letters = [...bare(term)].map((letter) => {
    if (letter === " ") return "\\s+";
    const escaped = letter.replace(/[\\^$.*+?()[\]{}|]/, "\\$&");
    return spellings[letter] ? `[${escaped}${spellings[letter]}][\\u0300-\\u036f]*` : escaped;
  });
  return /^\d+$/.test(term) ? `(?<!\\d)${term}(?!\\d)` : letters.join("");
}

// An id finds what has that id. Otherwise every word, or phrase in quotes, must be there.
let lastSearch = {};
function search(query = "") {
  if (query === lastSearch.query) return lastSearch;
  const id = query.trim();
  const named = new Set(articles.filter((article) => article.id === id));
  if (id && (named.size || eventById.has(id))) {
    const hasEvent = (event) => event.event === id || event.reports.some((article) => named.has(article));
    const hasArticle = (article) => named.has(article) || article.events.includes(id);
    return (lastSearch = { query, id, hits: () => [], hasEvent, hasArticle });
  }
  const terms = [...id.matchAll(/["“]([^"”]*)["”]?|\S+/g)].map((found) => (found[1] ?? found[0]).trim().replace(/\s+/g, " "));
  const sources = terms.map(patternOf).filter(Boolean).sort((a, b) => b.length - a.length);
  const tests = sources.map((source) => {
    const pattern = new RegExp(source, "i");
    const inArticle = remembered((article) => article.texts.some((text) => pattern.test(text)));
    return { inArticle, inEvent: (event) => pattern.test(event.searched) || event.reports.some(inArticle) };
  });
  const any = new RegExp(sources.join("|"), "gi");
  const hits = (text) => (sources.length ? [...text.matchAll(any)].slice(0, MOST_MARKED).map((hit) => [hit.index, hit.index + hit[0].length]) : []);
  const hasEvent = remembered((event) => tests.every((test) => test.inEvent(event)));
  const hasArticle = (article) => tests.every((test) => test.inArticle(article));
  return (lastSearch = { query, hits, hasEvent, hasArticle });
}

function remembered(test) {
  const known = [];
  return (item) => (known[item.index] ??= test(item));
}
