// One drawing of the fabric. drawing.cpp has drawn the cables, the marks and the switches. This
// adds what depends on the view or on the reader: names, arrows and the selection.

const MOST_LABELS = 60;
const REACH = 6;  // in pixels: how near the pointer must come
const PICKED_WIDTH = 2;
const CURVE_PIECES = 24;

function distanceToSegment(point, a, b) {
  const [x, y] = [b.x - a.x, b.y - a.y];
  const share = clamp(((point.x - a.x) * x + (point.y - a.y) * y) / (x * x + y * y || 1), 0, 1);
  return Math.hypot(a.x + share * x - point.x, a.y + share * y - point.y);
}

// The item at the least distance, if that is within reach.
function nearest(items, distanceOf, reach) {
  let best;
  for (const item of items) {
    const distance = distanceOf(item);
    if (distance < reach) [best, reach] = [item, distance];
  }
  return best;
}

class Drawing {
  constructor(figure) {
    const svg = figure.querySelector("svg");
    const dots = svg.querySelectorAll("circle");
    Object.assign(this, { figure, svg, sag: Number(svg.dataset.sag) });
    this.fabric = new Fabric(JSON.parse(figure.querySelector("script").textContent), dots);
    this.radius = dots[0]?.r.baseVal.value ?? 0;
    this.selected = { switches: [], cables: [] };
    this.lines = [...svg.querySelectorAll(".links path")].flatMap((line) => this.endsOf(line));
    this.viewport = new Viewport(svg, () => this.render());
    this.viewport.fit();
  }

  layer(name) {
    return this.svg.querySelector(`.${name}`);
  }

  // The pairs of switches that an element's data-ends lists.
  endsOf({ dataset }) {
    return numberPairs(dataset.ends).map((pair) => pair.map((i) => this.fabric.switches[i]));
  }

  // A cable within a row of a tree sags, so that it does not hide among the row's switches.
  middleOf(a, b) {
    return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 + (a.y === b.y && a !== b ? this.sag : 0) };
  }

  pathOf({ near, far }) {
    const middle = this.middleOf(near, far);
    const pull = 2 * middle.y - (near.y + far.y) / 2;
    return `M${near.x} ${near.y}Q${middle.x} ${pull} ${far.x} ${far.y}`;
  }

  // Points along that path, close enough together to stand for it.
  pointsOf(a, b) {
    const sag = this.middleOf(a, b).y - (a.y + b.y) / 2;
    if (sag === 0) return [a, b];
    return Array.from({ length: CURVE_PIECES + 1 }, (_, i) => i / CURVE_PIECES)
      .map((t) => ({ x: a.x + t * (b.x - a.x), y: a.y + 4 * t * (1 - t) * sag }));
  }

  trace(layer, cables) {
    this.layer(layer).setAttribute("d", cables.map((cable) => this.pathOf(cable)).join(""));
  }

  // The switches of chosen hosts get a spot, unless the hosts only came along with their switch.
  select(selection) {
    for (const { dot } of this.selected.switches) dot.classList.remove("found");
    this.selected = this.fabric.resolve(selection);
    for (const { dot } of this.selected.switches) dot.classList.add("found");
    this.trace("picked", this.selected.cables.filter(({ far }) => far));
    const chosen = this.fabric.resolve(selection.filter(({ port }) => port !== undefined)).cables;
    const seats = new Set(chosen.filter(({ far }) => !far).map(({ near }) => near));
    this.trace("seats", [...seats].map((sw) => ({ near: sw, far: sw })));
    this.svg.classList.toggle("picking", this.selected.switches.length > 0);
    this.viewport.reveal(this.selected.switches);
    this.render();
  }

  render() {
    if (!this.viewport.frame) return;
    const { matrix, frame, zoom, unzoomed } = this.viewport;
    this.place = ({ x, y }) => ({ x: matrix.a * x + matrix.e, y: matrix.d * y + matrix.f });
    this.layer("cables").setAttribute("transform", matrix.toString());
    const radius = clamp(this.radius * unzoomed.scaleX * zoom, Math.min(this.radius, 4), 7);
    for (const sw of this.fabric.switches) {
      const { x, y } = this.place(sw);
      [sw.dot.cx.baseVal.value, sw.dot.cy.baseVal.value, sw.dot.r.baseVal.value] = [x, y, radius];
    }
    const marks = [...this.svg.querySelectorAll(".mark.shown")];
    const loops = marks.filter((mark) => mark.classList.contains("loop"));
    const arrows = loops.flatMap((loop) => this.endsOf(loop)).map(([a, b]) => this.arrow(a, b));
    this.layer("arrows").replaceChildren(...arrows);
    placeLabels(this.layer("names"), this.labelsWanted(marks), frame, radius + 2);
  }

  arrow(from, to) {
    const [a, b, middle] = [from, to, this.middleOf(from, to)].map(this.place);
    const degrees = Math.atan2(b.y - a.y, b.x - a.x) * 180 / Math.PI;
    const transform = `translate(${middle.x} ${middle.y}) rotate(${degrees})`;
    return shape(this.svg, "polygon", { points: "-6,-6 8,0 -6,6", transform });
  }

  // What is selected comes first, then its neighbours, then what is marked. Each kind is named only
  // if few of it are in view.
  labelsWanted(marks) {
    const { switches, cables } = this.selected;
    const kinds = [switches, cables.map(({ far }) => far).filter(Boolean),
                   marks.flatMap((mark) => this.endsOf(mark).flat()), this.fabric.switches];
    const named = kinds
      .map((kind) => [...new Set(kind)].filter((sw) => this.viewport.shows(this.place(sw))))
      .filter((kind) => kind.length <= MOST_LABELS);
    return [...new Set(named.flat())].map((sw) => ({ name: sw.name, ...this.place(sw) }));
  }

  // What the pointer is on: {sw}, or the {cables} between two switches, or neither. A selected cable
  // covers the faint ones under it.
  pointedAt(event) {
    const point = this.viewport.pointOf(event);
    const sw = nearest(this.fabric.switches, (one) => {
      const { x, y } = this.place(one);
      return Math.hypot(x - point.x, y - point.y);
    }, 1.5 * REACH);
    if (sw) return { sw };
    const picked = new Set(this.selected.cables.flatMap(({ near, far }) =>
      far ? [near.guid + far.guid, far.guid + near.guid] : []));
    const line = nearest(this.lines, ([a, b]) => {
      const points = this.pointsOf(a, b).map(this.place);
      const distances = points.slice(1).map((end, i) => distanceToSegment(point, points[i], end));
      return Math.min(...distances) - (picked.has(a.guid + b.guid) ? PICKED_WIDTH : 0);
    }, REACH);
    return { cables: line?.[0].cables.filter(({ far }) => far === line[1]) };
  }
}
