// Shapes on the screen, and the camera that puts a scene there.

const xy = (point) => point.map((part) => part.toFixed(1)).join(" ");
const trace = (points) => `M${points.map(xy).join("L")}`;

/** Draws in pixels. `style` is a list of classes from the style sheet. */
class Canvas {
  constructor(element) {
    element.replaceChildren();
    [this.width, this.height] = [element.clientWidth, element.clientHeight];
    // Labels go above every shape, whenever they are drawn.
    [this.shapes, this.labels] = [svg("g", {}), svg("g", { "pointer-events": "none" })];
    this.taken = [];
    element.append(this.shapes, this.labels);
  }

  shape(tag, attributes, tip) {
    return this.shapes.appendChild(svg(tag, attributes, tip && svg("title", {}, tip)));
  }

  path(d, style, tip) {
    return this.shape("path", { d, class: style }, tip);
  }

  line(points, style, tip) {
    return this.path(trace(points), style, tip);
  }

  polygon(points, style, tip) {
    return this.path(`${trace(points)}Z`, style, tip);
  }

  circle([x, y], radius, style, tip) {
    const [cx, cy, r] = [x, y, radius].map((part) => part.toFixed(1));
    return this.shape("circle", { cx, cy, r, class: style }, tip);
  }

  rectangle([left, top], [right, bottom], style, tip) {
    return this.polygon(
      [
        [left, top],
        [right, top],
        [right, bottom],
        [left, bottom],
      ],
      style,
      tip,
    );
  }

  arrow(from, to, style, tip) {
    const back = scale(unit(subtract(from, to), [0, 0]), 7);
    const barb = (side) => add(add(to, back), scale([-back[1], back[0]], side * 0.6));
    this.path(trace([from, to]) + trace([barb(1), to, barb(-1)]), style, tip);
  }

  cross(at, style, tip) {
    const arm = (x, y) => trace([add(at, [x, y]), add(at, [-x, -y])]);
    this.path(arm(5, 5) + arm(5, -5), `bold ${style}`, tip);
  }

  text([x, y], text, style = "") {
    this.labels.append(svg("text", { x: x.toFixed(1), y: y.toFixed(1), class: style }, text));
  }

  /** Text beside a point, on the first side where it covers no other label. */
  label(at, text, style = "", preferLeft = false) {
    const width = text.length * 7;
    const clear = ([x, y]) =>
      x > 0 &&
      x + width < this.width &&
      y > 12 &&
      y < this.height &&
      this.taken.every(([u, v, w]) => Math.abs(v - y) > 12 || u + w < x || x + width < u);
    const sides = [
      [13, -5],
      [13, 12],
      [-13 - width, -5],
      [-13 - width, 12],
      [13, 27],
      [13, -20],
    ];
    if (preferLeft) sides.sort((a, b) => a[0] - b[0]);
    const spot = sides.map((side) => add(at, side)).find(clear);
    if (!spot) return;
    this.taken.push([...spot, width]);
    this.text(spot, text, style);
  }
}

/** Looks at a scene along one axis, with a grid, a scale and the port's names for the axes. */
class Camera {
  /** `view` holds what the reader chose: the side, the zoom, and the pan in pixels. */
  constructor(canvas, bounds, view) {
    this.canvas = canvas;
    this.axes = view.side === "side" ? [1, 2] : [0, 1];
    this.normal = view.side === "side" ? [1, 0, 0] : [0, 0, 1];
    const spans = this.axes.map((axis) => bounds.span(axis));
    const fit = Math.min((canvas.width - 90) / spans[0][1], (canvas.height - 60) / spans[1][1]);
    this.zoom = view.zoom * (Number.isFinite(fit) ? Math.abs(fit) : 40);
    this.middle = spans.map(([middle]) => middle);
    this.centre = add([canvas.width / 2, canvas.height / 2], view.pan);
  }

  /** Where a point is on the screen. */
  at = (point) => {
    const [x, y] = this.axes.map((axis, on) => (point[axis] - this.middle[on]) * this.zoom);
    return add(this.centre, [x, -y]);
  };

  /** An arrow whose length on the screen does not depend on the zoom. */
  pointer(point, direction, pixels, style) {
    const [x, y] = this.axes.map((axis) => direction[axis] * pixels);
    this.canvas.arrow(this.at(point), add(this.at(point), [x, -y]), style);
  }

  grid(spacing) {
    const { width, height } = this.canvas;
    const gap = spacing * this.zoom;
    const [x, y] = this.at([0, 0, 0]).map((origin) => ((origin % gap) + gap) % gap);
    let lines = "";
    for (let u = x; u < width; u += gap)
      lines += trace([
        [u, 0],
        [u, height],
      ]);
    for (let v = y; v < height; v += gap)
      lines += trace([
        [0, v],
        [width, v],
      ]);
    this.canvas.path(lines, "grid");
  }

  /** The grid of a scene in metres, and its key. */
  backdrop() {
    const decade = 10 ** Math.floor(Math.log10(70 / this.zoom));
    const spacing = [5, 2, 1].map((n) => n * decade).find((n) => n * this.zoom <= 70.001);
    this.grid(spacing);
    const names = this.axes.map((axis) => `${axisName(axis)} ${["right", "forward", "up"][axis]}`);
    const corner = [16, this.canvas.height - 16];
    this.canvas.arrow(corner, add(corner, [30, 0]), "quiet");
    this.canvas.arrow(corner, add(corner, [0, -30]), "quiet");
    this.canvas.text(add(corner, [36, 4]), names[0], "quiet axis");
    this.canvas.text(add(corner, [-6, -37]), names[1], "quiet axis");
    this.canvas.text([10, 20], `grid ${Number(spacing.toPrecision(1))} m`, "quiet");
  }
}
