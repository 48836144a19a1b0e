// Which part of a drawing its frame shows, and the keys and gestures that change that.

const MAX_ZOOM = 60;
const ZOOM_STEP = 1.5;
const PAN_STEP = 60;  // this and the following are in pixels
const LEAST_HEIGHT = 320;
const LEAST_DRAG = 4;

class Viewport {
  // It keeps the viewBox at the size of the frame, so that one unit of the SVG is one pixel at any
  // width of the screen, and paper gets the same picture scaled to fit.
  constructor(svg, changed) {
    const { x, width, height } = svg.viewBox.baseVal;
    Object.assign(this, { svg, changed, margin: -x, natural: { width, height } });
    Object.assign(this, { zoom: 1, left: 0, top: 0, dragged: false });
    svg.tabIndex = 0;
    svg.addEventListener("keydown", (event) => this.onKey(event));
    svg.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    this.followDrags();
    this.followWidth();
  }

  // A change of size within an observer's call would be reported as a loop.
  followWidth() {
    new ResizeObserver(() => requestAnimationFrame(() => this.fit())).observe(this.svg);
  }

  // A narrow frame squeezes the drawing more in width than in height. Until there is room for it,
  // `frame` is undefined.
  fit() {
    const { natural, margin } = this;
    const before = this.frame;
    const width = this.svg.clientWidth;
    if (width <= 2 * margin || width === before?.width) return;
    const shown = Math.min(width, natural.width);
    const height = clamp(natural.height * shown / natural.width, LEAST_HEIGHT, natural.height);
    this.svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    this.svg.style.height = `${height}px`;
    this.frame = { width, height };
    this.unzoomed = {
      left: (width - shown) / 2 + margin,
      scaleX: (shown - 2 * margin) / (natural.width - 2 * margin),
      scaleY: (height - 2 * margin) / (natural.height - 2 * margin),
    };
    const { width: oldWidth, height: oldHeight } = before ?? this.frame;
    this.moveTo(this.left * width / oldWidth, this.top * height / oldHeight);
  }

  // From the drawing's coordinates to the frame's pixels.
  get matrix() {
    const { left, scaleX, scaleY } = this.unzoomed;
    return new DOMMatrix().translate(-this.left, -this.top).scale(this.zoom)
      .translate(left, this.margin).scale(scaleX, scaleY);
  }

  shows({ x, y }) {
    return x >= 0 && y >= 0 && x <= this.frame.width && y <= this.frame.height;
  }

  pointOf(event) {
    const box = this.svg.getBoundingClientRect();
    return { x: event.clientX - box.left, y: event.clientY - box.top };
  }

  moveTo(left, top) {
    if (!this.frame) return;
    this.left = clamp(left, 0, (this.zoom - 1) * this.frame.width);
    this.top = clamp(top, 0, (this.zoom - 1) * this.frame.height);
    this.svg.classList.toggle("zoomed", this.zoom > 1);
    this.changed();
  }

  // Tells whether there was room to move.
  moveBy(x, y) {
    const { left, top } = this;
    this.moveTo(left + x, top + y);
    return left !== this.left || top !== this.top;
  }

  zoomBy(factor, { x, y } = { x: this.frame.width / 2, y: this.frame.height / 2 }) {
    const ratio = clamp(this.zoom * factor, 1, MAX_ZOOM) / this.zoom;
    this.zoom = Math.max(this.zoom * ratio, 1);
    this.moveTo((this.left + x) * ratio - x, (this.top + y) * ratio - y);
  }

  reset() {
    this.zoom = 1;
    this.moveTo(0, 0);
  }

  // Brings points of the drawing into view, and zooms out no further than that needs.
  reveal(points) {
    if (!this.frame) return;
    const { matrix, frame, margin } = this;
    const placed = points.map(({ x, y }) => matrix.transformPoint({ x, y }));
    if (placed.every((point) => this.shows(point))) return;
    const [xs, ys] = [placed.map(({ x }) => x), placed.map(({ y }) => y)];
    const extent = (values) => Math.max(...values) - Math.min(...values);
    const middle = (values) => Math.min(...values) + extent(values) / 2;
    const fitting = Math.min((frame.width - margin) / extent(xs), (frame.height - margin) / extent(ys));
    const ratio = clamp(fitting, 1 / this.zoom, 1);
    this.zoom = Math.max(this.zoom * ratio, 1);
    this.moveTo((this.left + middle(xs)) * ratio - frame.width / 2,
                (this.top + middle(ys)) * ratio - frame.height / 2);
  }

  onKey(event) {
    const action = {
      "+": () => this.zoomBy(ZOOM_STEP),
      "=": () => this.zoomBy(ZOOM_STEP),
      "-": () => this.zoomBy(1 / ZOOM_STEP),
      "0": () => this.reset(),
      ArrowLeft: () => this.moveBy(-PAN_STEP, 0),
      ArrowRight: () => this.moveBy(PAN_STEP, 0),
      ArrowUp: () => this.moveBy(0, -PAN_STEP),
      ArrowDown: () => this.moveBy(0, PAN_STEP),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    if (action() !== false) event.preventDefault();
  }

  // A pinch on a trackpad comes as many small turns of the wheel with Ctrl, and a mouse's notch as
  // one large turn. Where the drawing cannot move, the page scrolls.
  onWheel(event) {
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 16;
    if (event.ctrlKey || event.metaKey) {
      event.preventDefault();
      this.zoomBy(Math.exp(-clamp(event.deltaY * pixels, -25, 25) / 100), this.pointOf(event));
    } else if (this.zoom > 1 && this.moveBy(event.deltaX * pixels, event.deltaY * pixels)) {
      event.preventDefault();
    }
  }

  followDrags() {
    let grip = null;
    this.svg.addEventListener("pointerdown", (event) => {
      grip = { x: event.clientX, y: event.clientY, left: this.left, top: this.top };
      this.dragged = false;
    });
    this.svg.addEventListener("pointermove", (event) => {
      if (event.buttons !== 1) grip = null;
      if (!grip) return;
      const [x, y] = [grip.x - event.clientX, grip.y - event.clientY];
      this.dragged ||= Math.hypot(x, y) > LEAST_DRAG;
      if (!this.dragged) return;
      this.svg.setPointerCapture(event.pointerId);
      this.moveTo(grip.left + x, grip.top + y);
    });
  }
}
