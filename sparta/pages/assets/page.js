"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const thousands = (n) => n.toLocaleString("en");
const PAGE_SIZE = 20;

// Strings become text nodes, so nothing from an article is ever read as markup.
function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") element.onclick = value;
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

function mark(text, label, attributes) {
  const style = `--colour:${data.labels[label].colour}`;
  return make("mark", { style, "data-label": label, ...attributes }, text);
}

// Only one page of cards is in the document at a time, however long the list is.
function showList(items, card, noun, page = 0) {
  const first = page * PAGE_SIZE;
  const shown = items.slice(first, first + PAGE_SIZE);
  const turn = (text, to, possible) => {
    const onclick = () => {
      showList(items, card, noun, to);
      byId("list").scrollIntoView();
      scrollBy(0, -110);
    };
    return make("button", { class: "plain", onclick, ...(possible ? {} : { disabled: "" }) }, text);
  };
  const range = `${thousands(first + 1)}–${thousands(first + shown.length)}`;
  const status = shown.length ? `${range} of ${thousands(items.length)} ${noun}` : `No ${noun} to show.`;
  const pager = make("div", { class: "pager muted" }, make("span", { role: "status" }, status));
  if (items.length > PAGE_SIZE) {
    pager.append(turn("Previous", page - 1, page > 0));
    pager.append(turn("Next", page + 1, first + PAGE_SIZE < items.length));
  }
  byId("list").replaceChildren(...shown.map(card), pager);
}
