// The view of events. Each chart counts the events that pass every filter but its own.
const NONE = "none";
const ARTICLES_AT_FIRST = 5;
const PRECISIONS = { week: "that week", month: "that month", year: "that year", published: "day of publication", admin1: "province", country: "country" };
const places = new Map();
events.forEach((event, index) => {
  const key = String(event.geonameid ?? event.place ?? event.place_text ?? NONE);
  if (!places.has(key)) {
    const name = [...new Set([event.place, event.admin1, event.country].filter(Boolean))].join(", ") || event.place_text;
    places.set(key, { key, index, name, latitude: event.latitude, longitude: event.longitude, precision: event.place_precision });
  }
  Object.assign(event, { index, where: places.get(key), day: event.date && Date.parse(event.date) });
  // As in counts.csv, a month or a year is too vague for a week.
  if (event.date && !["month", "year"].includes(event.date_precision)) event.week = weekOf(event.date);
});
const allWeeks = events.map((event) => event.week).filter((week) => week !== null).sort((a, b) => a - b);
const everywhere = areaOf([...places.values()].filter((place) => place.latitude !== null));
const forms = data.forms.filter((form) => events.some((event) => event.form === form));
const usedStops = new Set(events.map((event) => data.stops.findLast((stop) => stop <= (event.confidence ?? 1))));
const SORTED_BY = { Date: "day", Size: "size", Sources: "sources", Confidence: "confidence" };
const orders = new Map();

// A minus before the column's name puts the largest first. Empty cells come last either way.
function sortedEvents(order) {
  const [key, sign] = [SORTED_BY[order.replace("-", "")], order.startsWith("-") ? -1 : 1];
  const compare = (a, b) => (a[key] === null) - (b[key] === null) || sign * (a[key] - b[key]);
  if (!orders.has(order)) orders.set(order, [...events].sort(compare));
  return orders.get(order);
}

function drawEvents() {
  const order = /^-?(Date|Size|Sources|Confidence)$/.test(state.order) ? state.order : "Date";
  const least = slider("confidence", data.stops.filter((stop) => usedStops.has(stop)));
  const [weeks, area, chosenForms, { hasEvent }] = [chosenWeeks(), chosenArea(), listed("forms"), search(state.search)];
  const [found, byWeek, byPlace, byForm] = [[], new Map(), new Map(), new Map()];
  const add = (counts, key) => counts.set(key, (counts.get(key) ?? 0) + 1);
  for (const event of sortedEvents(order)) {
    if ((event.confidence ?? 1) < least || !hasEvent(event)) continue;
    const { week, where, form } = event;
    const inWeeks = state.weeks === NONE ? week === null : !weeks || (week !== null && week >= weeks[0] && week <= weeks[1]);
    const inPlace = state.place === NONE ? where.latitude === null : (!state.place || where.key === state.place) && (!area || isInside(where, area));
    const inForms = !chosenForms.length || chosenForms.includes(form);
    if (inPlace && inForms) add(byWeek, week);
    if (inWeeks && inForms) add(byPlace, where);
    if (inWeeks && inPlace) add(byForm, form);
    if (inWeeks && inPlace && inForms) found.push(event);
  }
  const ranked = [...byPlace].sort((a, b) => b[1] - a[1] || a[0].index - b[0].index);
  drawTimeline(byWeek, allWeeks);
  drawMissing("undated", byWeek.get(null), "with no week", { weeks: NONE });
  if (byId("map")) {
    drawMap(ranked, everywhere);
    const unplaced = ranked.reduce((sum, [place, count]) => sum + (place.latitude === null ? count : 0), 0);
    drawMissing("unplaced", unplaced, "not on the map", { place: NONE, area: "" });
  }
  const top = ranked.filter(([place]) => place.name && (!area || isInside(place, area))).slice(0, 8);
  const row = ([{ key, name }, count]) => [name, count, key === state.place, { place: key === state.place ? "" : key }];
  byId("places").replaceChildren(...bars("place", top.map(row)));
  drawChips("forms", forms.map((form) => [form, form, byForm.get(form) ?? 0, "var(--accent)"]));
  drawActive(found.length, events.length, "event", {
    weeks: state.weeks === NONE ? "no week" : weeks && `${dayIn(weeks[0])} to ${dayIn(weeks[1], 6)}`,
    area: area && "the area on the map",
    place: state.place === NONE ? "not on the map" : state.place && (places.get(state.place)?.name ?? state.place),
    forms: chosenForms.join(", "),
    confidence: least && `confidence ≥ ${least}`,
  });
  paged(found, "event", (shown) => [make("table", { class: "card events" }, headings(order), ...shown.map(eventRows))]);
}

function drawMissing(id, count, text, changes) {
  const button = make("button", { class: "link", "data-key": id, onclick: (click) => choose(changes, click.detail) }, `${counted(count ?? 0, "event")} ${text}`);
  byId(id).replaceChildren(...(count ? [button] : []));
}

function headings(order) {
  const heading = (name) => {
    if (!SORTED_BY[name]) return make("th", {}, name);
    const direction = { [name]: "ascending", [`-${name}`]: "descending" }[order];
    const next = direction === "descending" || (!direction && name === "Date") ? name : `-${name}`;
    const button = make("button", { class: "link", "data-key": `sort ${name}`, onclick: () => change({ order: next }) }, name);
    return make("th", { "aria-sort": direction ?? "none" }, button);
  };
  return make("thead", {}, make("tr", {}, ...["Date", "Place", "Form", "Evidence", "Size", "Sources", "Confidence"].map(heading)));
}

function eventRows(event) {
  const isOpen = state.open === event.event;
  const key = (name) => `${name} ${event.event}`;
  const cell = (name, ...children) => make("td", { "data-column": name }, ...children);
  const aside = (text) => (text ? [make("small", {}, text)] : []);
  const filter = (name, text, changes) =>
    make("button", { class: "link", title: `Show only this ${name}`, "data-key": key(name), onclick: (click) => choose(changes, click.detail) }, ...withHits(text));
  const day = event.date?.slice(0, { month: 7, year: 4 }[event.date_precision] ?? 10) ?? "";
  const date = event.week === null ? day : filter("week", day, { weeks: `${dayIn(event.week)}_${dayIn(event.week, 6)}` });
  const until = event.end_date && event.end_date !== event.date && `to ${event.end_date}`;
  const size = [...new Set([event.size, event.size_high])].filter((figure) => figure !== null).map(thousands).join("–");
  const toggle = () => {
    change({ open: isOpen ? "" : event.event, articles: "", page: state.page ?? "" }, key("open"));
    document.activeElement.closest("tr").scrollIntoView({ block: "nearest" });
  };
  const opener = make("button", { class: "link opener", "data-key": key("open"), "aria-expanded": isOpen }, counted(event.reports.length, "article"));
  const onclick = ({ target }) => (target === opener || (!target.closest("button") && getSelection().isCollapsed)) && toggle();
  const row = make("tr", { onclick },
    cell("date", date, ...aside(PRECISIONS[event.date_precision] ?? until)),
    cell("place", event.where.name ? filter("place", event.where.name, { place: event.where.key, area: "" }) : "", ...aside(PRECISIONS[event.place_precision])),
    cell("form", event.form ? filter("form", event.form, { forms: asList([event.form]) }) : ""),
    cell("evidence", make("span", { dir: "auto" }, ...marked([event.evidence ?? "", [], []], {})), " ", opener, ...otherHit(event)),
    cell("size", size), cell("sources", thousands(event.sources)), cell("confidence", event.confidence?.toFixed(2) ?? ""),
  );
  return make("tbody", { class: isOpen ? "open" : "" }, row, ...(isOpen ? [make("tr", {}, make("td", { colspan: 7 }, opened(event)))] : []));
}

// Where the search found an event, if its row does not show that.
function otherHit(event) {
  const { hits } = search(state.search);
  if (!state.search || hits([event.evidence, event.where.name, event.date, event.form].join("|")).length) return [];
  const texts = [...event.reports.flatMap((article) => article.texts), ...SEARCHED.map((column) => event[column] ?? "")];
  const text = texts.find((text) => hits(text).length);
  if (!text) return [];
  const [[start, end]] = excerpts(text, hits(text).slice(0, 1));
  return [make("small", { dir: "auto" }, start ? "… " : "", ...withHits(text.slice(start, end)), end < text.length ? " …" : "")];
}

function opened(event) {
  const names = { participants: "Participants", organizers: "Organisers", targets: "Targets", facilities: "Facilities", date_text: "Date as written", place_text: "Place as written", size_text: "Size as written", event: "Event id" };
  const fact = ([column, name]) => (event[column] ? [make("div", {}, make("dt", {}, name), make("dd", {}, ...withHits(event[column])))] : []);
  const { hasArticle } = search(state.search);
  const reports = [...event.reports].sort((a, b) => hasArticle(b) - hasArticle(a));
  const shown = reports.slice(0, parseInt(state.articles) || ARTICLES_AT_FIRST);
  const onclick = () => change({ articles: shown.length + PAGE_SIZE, page: state.page ?? "" });
  const more = make("button", { class: "plain", onclick, "data-key": "more" }, `Show more of its ${thousands(reports.length)} articles`);
  const cards = shown.map((article) => articleCard(article, { event }));
  return make("div", { class: "stack" }, make("dl", { class: "facts" }, ...Object.entries(names).flatMap(fact)), ...cards, ...(shown.length < reports.length ? [more] : []));
}
