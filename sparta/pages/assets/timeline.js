// Events by ISO week. Week 0 starts on Monday 29 December 1969.
const DAY = 86_400_000;
const LONG_AXIS = 200;
const weekOf = (day) => Math.floor((Date.parse(day) / DAY + 3) / 7);
const dayIn = (week, day = 0) => new Date((week * 7 - 3 + day) * DAY).toISOString().slice(0, 10);
const shape = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// The shapes of a chart are one stop for Tab. The arrow keys move among them, and Enter chooses.
function drawShapes(svg, shapes, readout, help, choose) {
  const first = shapes.find((own) => own.getAttribute("aria-pressed") === "true") ?? shapes[0];
  first?.setAttribute("tabindex", 0);
  svg.replaceChildren(...shapes);
  const say = (target) => (readout.textContent = shapes.includes(target) ? target.getAttribute("aria-label") : help);
  svg.onpointerover = svg.onkeyup = (input) => say(input.target);
  (svg.onpointerleave = say)();
  svg.onkeydown = (key) => {
    const at = shapes.indexOf(key.target);
    const to = { ArrowLeft: at - 1, ArrowUp: at - 1, ArrowRight: at + 1, ArrowDown: at + 1, Home: 0, End: shapes.length - 1 }[key.key];
    if (to !== undefined) shapes[to]?.focus();
    else if (key.key === "Enter" || key.key === " ") choose(at, key);
    else return;
    key.preventDefault();
  };
}

// The first and last week that are chosen.
function chosenWeeks() {
  const weeks = (state.weeks ?? "").split("_").map(weekOf);
  return weeks.length === 2 && weeks[0] <= weeks[1] ? weeks : null;
}

// News recalls old protests, and a few of those would squeeze all the others into a corner.
function axisOf(sortedWeeks, chosen) {
  const [low, high] = [0.1, 0.9].map((share) => sortedWeeks[Math.round(share * (sortedWeeks.length - 1))]);
  const reach = Math.max(26, high - low);
  let [first, last] = [sortedWeeks.find((week) => week >= low - reach), sortedWeeks.findLast((week) => week <= high + reach)];
  if (chosen && (last - first > LONG_AXIS || chosen[0] < first - 4 || chosen[1] > last + 4)) {
    const margin = Math.max(26, (chosen[1] - chosen[0]) >> 2);
    [first, last] = [Math.max(sortedWeeks[0], chosen[0] - margin), Math.min(sortedWeeks.at(-1), chosen[1] + margin)];
  }
  const spare = Math.max(0, Math.ceil((7 - last + first) / 2));
  return [first - spare, last + spare];
}

function drawTimeline(counts, sortedWeeks) {
  const chosen = chosenWeeks();
  const [first, last] = axisOf(sortedWeeks, chosen);
  const dated = [...counts.keys()].filter((week) => week !== null).sort((a, b) => a - b);
  for (const [side, beyond] of [["earlier", dated.filter((week) => week < first)], ["later", dated.filter((week) => week > last)]]) {
    const count = beyond.reduce((sum, week) => sum + counts.get(week), 0);
    drawMissing(side, count, side, count && { weeks: `${dayIn(beyond[0])}_${dayIn(beyond.at(-1), 6)}` });
  }
  const svg = byId("timeline");
  const [left, top, bottom, right] = [38, 8, 112, svg.clientWidth];
  const step = (right - left) / (last - first + 1);
  const x = (week) => left + (week - first) * step;
  const weeks = dated.filter((week) => week >= first && week <= last);
  const most = weeks.reduce((most, week) => Math.max(most, counts.get(week)), 1);
  const isChosen = (week) => Boolean(chosen && week >= chosen[0] && week <= chosen[1]);
  const bar = (week) => {
    const height = Math.max(2, ((bottom - top) * counts.get(week)) / most);
    return shape("rect", {
      x: x(week), y: bottom - height, width: Math.max(1, step * 0.85), height, tabindex: -1, role: "button",
      class: chosen && !isChosen(week) ? "dim" : "", "data-key": `week ${week}`, "aria-pressed": isChosen(week),
      "aria-label": `Week of ${dayIn(week)}: ${counted(counts.get(week), "event")}.`,
    });
  };
  const range = (ends, input) => {
    if (input.shiftKey && chosen) ends.push(...chosen);
    const value = `${dayIn(Math.min(...ends))}_${dayIn(Math.max(...ends), 6)}`;
    return { weeks: value === state.weeks ? "" : value };
  };
  const help = weeks.length ? "Choose a week. Drag, or hold Shift, for several." : "No events in these weeks.";
  drawShapes(svg, weeks.map(bar), byId("week-readout"), help, (at, key) => change(range([weeks[at]], key)));
  if (!Number.isFinite(first)) return;

  const band = shape("rect", { class: "band", y: 0, height: bottom });
  const cover = (from, to) => fill(band, { x: x(Math.max(from, first)), width: Math.max(0, Math.min(to, last) - Math.max(from, first) + 1) * step });
  if (chosen) cover(...chosen);
  const axis = [[0, bottom], [most, top]].flatMap(([count, y]) => [
    shape("line", { x1: left, x2: right, y1: y, y2: y }),
    shape("text", { x: left - 6, y: y + 4, "text-anchor": "end" }, thousands(count)),
  ]);
  for (let week = first; x(week) + 70 < right; week += Math.ceil(100 / step)) {
    axis.push(shape("line", { x1: x(week), x2: x(week), y1: bottom, y2: bottom + 5 }), shape("text", { x: x(week), y: bottom + 17 }, dayIn(week)));
  }
  svg.prepend(band, ...axis);

  const position = (pointer) => first + (pointer.clientX - svg.getBoundingClientRect().x - left) / step;
  const weekAt = (pointer) => Math.max(first, Math.min(last, Math.floor(position(pointer))));
  svg.onpointerdown = (down) => {
    if (down.button || !weeks.length) return;
    svg.setPointerCapture(down.pointerId);
    svg.onpointermove = (move) => cover(Math.min(weekAt(down), weekAt(move)), Math.max(weekAt(down), weekAt(move)));
    svg.onlostpointercapture = () => {
      svg.onpointermove = svg.onpointerup = null;
      cover(...(chosen ?? [first, first - 1]));
    };
    svg.onpointerup = (up) => {
      // A click takes the nearest week that has events, since a bar can be too thin to hit.
      const at = position(up) - 0.5;
      const nearest = weeks.reduce((best, week) => (Math.abs(week - at) < Math.abs(best - at) ? week : best));
      choose(range(Math.abs(up.clientX - down.clientX) < 4 ? [nearest] : [weekAt(down), weekAt(up)], up), true);
    };
  };
}
