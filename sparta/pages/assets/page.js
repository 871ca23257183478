"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const numbers = new Intl.NumberFormat("en");
const thousands = (n) => numbers.format(n);
const counted = (n, noun) => `${thousands(n)} ${noun}${n === 1 ? "" : "s"}`;
const PAGE_SIZE = 20;

// Strings become text nodes, so nothing from an article is ever read as markup.
function make(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function fill(element, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

function mark(children, label, attributes) {
  const { colour, name } = data.labels[label];
  return make("mark", { style: `--colour:${colour}`, "data-label": name, ...attributes }, ...children);
}

// Every filter is a string in the address, so that it survives a reload and can be bookmarked.
const state = {};
let draw;

function start(drawPage) {
  draw = drawPage;
  onhashchange = () => {
    for (const name of Object.keys(state)) delete state[name];
    Object.assign(state, Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
    draw();
  };
  onhashchange();
}

// A control that is drawn anew gets the focus back through its data-key.
function change(changes, focus = document.activeElement.dataset.key) {
  Object.assign(state, { page: "" }, changes);
  for (const [name, value] of Object.entries(state)) if (value === "") delete state[name];
  draw();
  focusOn(focus);
  try {
    history.replaceState(null, "", `#${new URLSearchParams(state)}`);
  } catch {
    // Safari limits how often the address may change, and a dragged slider exceeds that.
  }
}

function focusOn(key) {
  const find = (key) => document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (key) (find(key) ?? find("count"))?.focus({ preventScroll: true });
}

// Only one page of a list is in the document at a time, however long the list is.
function paged(items, noun, show) {
  const last = Math.max(0, Math.ceil(items.length / PAGE_SIZE) - 1);
  const page = Math.max(0, Math.min(parseInt(state.page) || 0, last));
  const first = page * PAGE_SIZE;
  const shown = items.slice(first, first + PAGE_SIZE);
  const range = `${thousands(first + 1)}–${thousands(first + shown.length)}`;
  const status = shown.length ? `${range} of ${counted(items.length, noun)}` : `No ${noun}s to show.`;
  const turn = (text, to) => {
    const possible = to >= 0 && to <= last;
    const onclick = () => {
      if (!possible) return;
      change({ page: to || "" }, text);
      byId("list").firstChild.scrollIntoView({ block: "nearest" });
    };
    return make("button", { class: "plain", onclick, "data-key": text, "aria-disabled": !possible }, text);
  };
  const pager = () => {
    const buttons = last ? [turn("Previous", page - 1), turn("Next", page + 1)] : [];
    return make("div", { class: "pager muted" }, make("span", {}, status), ...buttons);
  };
  byId("list").replaceChildren(pager(), ...(shown.length ? show(shown) : []), ...(last ? [pager()] : []));
}
