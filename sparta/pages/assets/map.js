// Places as dots. Those that would overlap share a dot, and choosing it zooms in on them.
const DOT_ROOM = 24;

// South, west, north and east.
function chosenArea() {
  const edges = (state.area ?? "").split("_").map(parseFloat);
  return edges.length === 4 && edges.every(Number.isFinite) ? edges : null;
}

function areaOf(places) {
  const area = [90, 180, -90, -180];
  for (const { latitude, longitude } of places) {
    [area[0], area[1]] = [Math.min(area[0], latitude), Math.min(area[1], longitude)];
    [area[2], area[3]] = [Math.max(area[2], latitude), Math.max(area[3], longitude)];
  }
  return area;
}

const isInside = ({ latitude, longitude }, [south, west, north, east]) =>
  latitude !== null && latitude >= south && latitude <= north && longitude >= west && longitude <= east;

// Each dot is at its busiest place, and takes in the places within DOT_ROOM pixels of that.
function gathered(counts, project) {
  const [dots, cells] = [[], new Map()];
  for (const [place, count] of counts) {
    const at = place.latitude !== null && project(place);
    if (!at) continue;
    const cell = Math.floor(at[0] / DOT_ROOM) * 1000 + Math.floor(at[1] / DOT_ROOM);
    const isNear = (dot) => Math.hypot(dot.at[0] - at[0], dot.at[1] - at[1]) < DOT_ROOM;
    let dot = cells.get(cell)?.find(isNear);
    if (!dot) {
      dots.push((dot = { at, places: [], count: 0 }));
      for (const around of [-1001, -1000, -999, -1, 0, 1, 999, 1000, 1001]) cells.set(cell + around, [...(cells.get(cell + around) ?? []), dot]);
    }
    dot.places.push(place);
    dot.count += count;
  }
  return dots;
}

// The counts are pairs of a place and its number of events, the largest first.
function drawMap(counts, everywhere) {
  const area = chosenArea();
  const [south, west, north, east] = area ?? everywhere;
  const { clientWidth: width, clientHeight: height } = byId("map");
  const [middleY, middleX] = [(south + north) / 2, (west + east) / 2];
  const squeeze = Math.max(0.3, Math.cos((middleY * Math.PI) / 180));
  const fitted = Math.min((width - 50) / ((east - west) * squeeze), (height - 50) / (north - south));
  const scale = Math.min(fitted, area ? 2000 : 20);
  const view = [middleX - width / 2 / scale / squeeze, -middleY - height / 2 / scale, width / scale / squeeze, height / scale];
  if (byId("land").getAttribute("viewBox") !== view.join(" ")) byId("land").setAttribute("viewBox", view.join(" "));
  const project = ({ latitude, longitude }) => {
    const at = [(longitude - view[0]) * scale * squeeze, (-latitude - view[1]) * scale];
    return at[0] >= 0 && at[0] <= width && at[1] >= 0 && at[1] <= height && at;
  };
  const dots = gathered(counts, project);
  const most = dots.reduce((most, dot) => Math.max(most, dot.count), 4);
  const isChosen = (place) => (state.place ? place.key === state.place : area !== null && isInside(place, area));
  const chooseDot = (at, input) => {
    const { places } = dots[at];
    if (places.length > 1) change({ area: areaOf(places).join("_"), place: "" });
    else choose({ place: places[0].key === state.place ? "" : places[0].key, area: area && isInside(places[0], area) ? state.area : "" }, input.detail);
  };
  const circle = ({ at, places, count }, index) => {
    const pressed = places.some(isChosen);
    const others = places.length > 1 ? ` and ${counted(places.length - 1, "other place")}` : "";
    const styles = [(state.place || area) && !pressed ? "dim" : "", places.some((place) => place.precision === "town") ? "" : "rough"];
    return shape("circle", {
      cx: at[0], cy: at[1], r: 3 + 10 * Math.sqrt(count / most), class: styles.join(" "), tabindex: -1, role: "button",
      "data-key": `dot ${places[0].key}`, "aria-pressed": pressed, onclick: (click) => chooseDot(index, click),
      "aria-label": `${places[0].name}${others}: ${counted(count, "event")}.`,
    });
  };
  const rings = dots.some((dot) => dot.places.every((place) => place.precision !== "town")) ? " A ring is a whole province or country." : "";
  drawShapes(byId("dots"), dots.map(circle), byId("map-readout"), `Choose a dot.${rings}`, chooseDot);
  byId("zoom-out").hidden = !area;
  byId("zoom-out").onclick = () => change({ area: "" }, `dot ${dots[0]?.places[0].key}`);
}
