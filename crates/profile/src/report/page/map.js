// The level from above. Lengths are in the picture's units, with +Z toward the viewer.

// Cheap places are nearly clear, so that the level shows through and the costly ones stand out.
const HEAT_RAMP = [
  [70, 50, 160, 0.15],
  [110, 45, 150, 0.3],
  [180, 50, 120, 0.45],
  [245, 105, 60, 0.7],
  [255, 215, 80, 0.9],
];
const [OBSERVER_COLOUR, TARGET_COLOUR] = ["#5cc8ff", "#8ef0a8"];
const CONES_SHOWN = 8;

/** A face is drawn as a floor if its unit normal rises by more than this, and else as a wall. */
const FLOOR_LEVEL = 0.5;

function heatColour(share) {
  const along = Math.min(Math.max(share, 0), 0.9999) * (HEAT_RAMP.length - 1);
  const [from, to] = HEAT_RAMP.slice(Math.floor(along));
  return `rgba(${from.map((part, at) => part + (to[at] - part) * (along % 1))})`;
}

function quantile(values, share) {
  return Float64Array.from(values).sort()[Math.floor((values.length - 1) * share)] ?? 0;
}

function extent(points, axis) {
  const values = points.map((point) => point[axis]);
  return [quantile(values, 0), quantile(values, 1)];
}

function face(flat) {
  const [a, b, c] = [flat.slice(0, 3), flat.slice(3, 6), flat.slice(6)];
  const [u, v] = [b, c].map((corner) => corner.map((part, axis) => part - a[axis]));
  const normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
  const heights = [a[2], b[2], c[2]];
  const level = Math.abs(normal[2]) / (Math.hypot(...normal) || 1);
  return { corners: [a, b, c], low: Math.min(...heights), high: Math.max(...heights), level };
}

/** Where a face's edges cross a height: two points, or none. */
function section({ corners }, height) {
  return corners.flatMap((from, index) => {
    const to = corners[(index + 1) % 3];
    if (from[2] < height === to[2] < height) return [];
    const along = (height - from[2]) / (to[2] - from[2]);
    return [from.map((part, axis) => part + (to[axis] - part) * along)];
  });
}

function covers({ corners }, [x, y]) {
  const sides = corners.map((from, index) => {
    const to = corners[(index + 1) % 3];
    return (to[0] - from[0]) * (y - from[1]) - (to[1] - from[1]) * (x - from[0]);
  });
  return sides.every((side) => side >= 0) || sides.every((side) => side <= 0);
}

/** Maps each point to the height of the lowest floor or roof above it. */
function roofsOver(points, faces) {
  const side = 64;
  const ranges = [0, 1].map((axis) => extent(points, axis));
  const cell = (point, axis) => {
    const [low, high] = ranges[axis];
    return Math.min(Math.max(Math.floor((side * (point[axis] - low)) / (high - low || 1)), 0), side - 1);
  };
  const cells = Array.from({ length: side * side }, () => []);
  for (const it of faces.filter((it) => it.level > FLOOR_LEVEL)) {
    const [columns, rows] = [0, 1].map((axis) => it.corners.map((corner) => cell(corner, axis)));
    for (let row = Math.min(...rows); row <= Math.max(...rows); row++) {
      for (let column = Math.min(...columns); column <= Math.max(...columns); column++) {
        cells[row * side + column].push(it);
      }
    }
  }
  const roof = (point) =>
    cells[cell(point, 1) * side + cell(point, 0)]
      .filter((it) => it.low > point[2] && covers(it, point))
      .reduce((lowest, it) => Math.min(lowest, it.low), Infinity);
  return new Map(points.map((point) => [point, roof(point)]));
}

class LevelMap {
  constructor(picture) {
    this.picture = picture;
    this.faces = picture.triangles.map(face).sort((a, b) => a.low + a.high - b.low - b.high);
    this.eyes = picture.observers.toSorted((a, b) => b.cost - a.cost);
    const agents = [...this.eyes.map((eye) => eye.at), ...picture.targets];
    const ends = picture.capsules.flatMap((it) => [it.slice(0, 3), it.slice(3, 6)]);
    this.points = [...this.faces.flatMap((it) => it.corners), ...ends, ...agents];
    this.heights = extent(this.points, 2);
    this.roofs = roofsOver(agents, this.faces);
    this.cut = this.clearestCut(this.eyes.map((eye) => eye.at));
    this.pointed = null;
  }

  /** The lowest cut that shows nearly as many of the points as any does. */
  clearestCut(points) {
    if (!points.length) return this.heights[1];
    const heights = Float64Array.from(points, (point) => point[2]).sort();
    const cuts = Array.from({ length: 41 }, (_, step) => {
      const height = heights[Math.floor(((heights.length - 1) * step) / 40)] + 0.05 / this.picture.unit;
      return { height, shown: points.filter((point) => this.isOpen(point, height)).length };
    });
    const most = Math.max(...cuts.map((cut) => cut.shown));
    return cuts.find((cut) => cut.shown >= 0.85 * most).height;
  }

  /** Whether an agent is under the cut, with nothing left over it. */
  isOpen(point, cut) {
    return point[2] <= cut && cut < this.roofs.get(point);
  }

  fit() {
    const { clientWidth, clientHeight } = byId("level");
    const [[left, right], [near, far]] = [0, 1].map((axis) => extent(this.points, axis));
    const least = 1 / this.picture.unit;
    this.centre = [(left + right) / 2, (near + far) / 2];
    this.zoom = 0.94 * Math.min(clientWidth / (right - left || least), clientHeight / (far - near || least));
  }

  project([x, y]) {
    const [width, height] = this.size;
    return [width / 2 + (x - this.centre[0]) * this.zoom, height / 2 - (y - this.centre[1]) * this.zoom];
  }

  isShown(point) {
    const [x, y] = this.project(point);
    return this.isOpen(point, this.cut) && x >= 0 && y >= 0 && x <= this.size[0] && y <= this.size[1];
  }

  /** Clears a canvas, and gives a pen that draws in CSS pixels. */
  pen(id) {
    const canvas = byId(id);
    this.size = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = this.size.map((side) => side * devicePixelRatio);
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.lineJoin = pen.lineCap = "round";
    return pen;
  }

  trace(pen, points) {
    pen.beginPath();
    for (const point of points) pen.lineTo(...this.project(point));
  }

  draw() {
    const pen = this.pen("level");
    this.shown = this.eyes.filter((eye) => this.isShown(eye.at));
    this.drawFaces(pen);
    if (byId("show-heat").checked) this.drawHeat(pen);
    this.drawWalls(pen);
    if (byId("show-agents").checked) {
      const targets = this.picture.targets.filter((point) => this.isShown(point));
      const radius = Math.min(Math.max((0.2 / this.picture.unit) * this.zoom, 0.8), 3);
      for (const point of targets) this.dot(pen, point, TARGET_COLOUR, radius);
      for (const eye of this.shown) this.dot(pen, eye.at, OBSERVER_COLOUR, radius);
    }
    this.drawScale(pen);
    this.featured = this.costliestApart();
    this.drawOverlay();
  }

  drawFaces(pen) {
    const span = Math.max(this.cut - this.heights[0], 4 / this.picture.unit);
    for (const it of this.faces) {
      if (it.low > this.cut) continue;
      const height = (Math.min(it.high, this.cut) - this.heights[0]) / span;
      const light = it.level > FLOOR_LEVEL ? (14 + 14 * height) * (0.5 + 0.5 * it.level) : 44;
      pen.fillStyle = pen.strokeStyle = `hsl(218 16% ${light}%)`;
      this.trace(pen, it.corners);
      pen.closePath();
      pen.fill();
      pen.stroke();
    }
    pen.strokeStyle = "#5b677c";
    for (const it of this.picture.capsules) {
      if (Math.min(it[2], it[5]) - it[6] > this.cut) continue;
      pen.lineWidth = 2 * it[6] * this.zoom;
      this.trace(pen, [it, it, it.slice(3)]);
      pen.stroke();
    }
  }

  /** Outlines whatever stands across the cut. */
  drawWalls(pen) {
    pen.strokeStyle = "#c3cddd";
    pen.lineWidth = Math.min(Math.max((0.15 / this.picture.unit) * this.zoom, 0.6), 1.4);
    for (const it of this.faces) {
      if (it.low >= this.cut || it.high < this.cut) continue;
      this.trace(pen, section(it, this.cut));
      pen.stroke();
    }
  }

  /** Colours each cell by the mean work of the observers in it. */
  drawHeat(pen) {
    const cellsAt = (side) => Map.groupBy(this.shown, ({ at }) => `${Math.floor(at[0] / side)},${Math.floor(at[1] / side)}`);
    let side = 8 / this.zoom;
    while (side * this.zoom < 32 && cellsAt(side).size * 3 > this.shown.length) side *= 1.2;
    const cells = [...cellsAt(side)].map(([key, eyes]) => ({
      corner: key.split(",").map((index, axis) => (Number(index) + axis) * side),
      cost: eyes.reduce((sum, eye) => sum + eye.cost, 0) / eyes.length,
    }));
    const [low, high] = [0.02, 0.98].map((share) => quantile(cells.map((it) => it.cost), share));
    byId("heat-low").textContent = figure(low);
    byId("heat-high").textContent = figure(high);

    const layer = new OffscreenCanvas(...this.size);
    const [brush, pixels] = [layer.getContext("2d"), side * this.zoom];
    for (const { corner, cost } of cells) {
      brush.fillStyle = heatColour((cost - low) / (high - low || 1));
      brush.fillRect(...this.project(corner), pixels, pixels);
    }
    pen.save();
    pen.filter = `blur(${pixels * 0.4 * devicePixelRatio}px)`;
    pen.drawImage(layer, 0, 0);
    pen.restore();
  }

  drawScale(pen) {
    const metres = roundUp((50 / this.zoom) * this.picture.unit);
    const [length, y] = [(metres / this.picture.unit) * this.zoom, this.size[1] - 12];
    pen.fillStyle = "#0e1117d0";
    pen.fillRect(6, y - 22, length + 12, 30);
    pen.fillStyle = "#e4e9f1";
    pen.font = "12px system-ui, sans-serif";
    pen.fillRect(12, y, length, 2);
    pen.fillText(`${figure(metres)} m`, 12, y - 6);
  }

  /** Every cone at once would be a blur, so only the costliest that do not crowd each other. */
  costliestApart() {
    if (this.shown.length <= CONES_SHOWN) return this.shown;
    const chosen = [];
    for (const eye of this.shown) {
      const gap = Math.max(2 * eye.reach, 80 / this.zoom);
      const isApart = ({ at }) => Math.hypot(at[0] - eye.at[0], at[1] - eye.at[1]) > gap;
      if (chosen.length < CONES_SHOWN && chosen.every(isApart)) chosen.push(eye);
    }
    return chosen;
  }

  dot(pen, point, colour, radius) {
    pen.fillStyle = colour;
    pen.beginPath();
    pen.arc(...this.project(point), radius, 0, 2 * Math.PI);
    pen.fill();
  }

  drawOverlay() {
    const pen = this.pen("overlay");
    const eye = this.pointed;
    for (const it of eye ? [eye] : this.featured) this.drawEye(pen, it, it === eye);
    byId("hover").hidden = !eye;
    if (eye) {
      const some = eye.lines.length < eye.sees ? ` (${eye.lines.length} drawn)` : "";
      byId("hover").textContent = `Observer ${eye.id} sees ${count(eye.sees)}${some}; work ${figure(eye.cost)}`;
    }
  }

  drawEye(pen, eye, isPointed) {
    const [cones, lines] = ["show-cones", "show-lines"].map((id) => isPointed || byId(id).checked);
    if (cones) {
      const [facing, half] = [-eye.facing, eye.fov / 2].map((angle) => (angle * Math.PI) / 180);
      this.trace(pen, eye.fov < 360 ? [eye.at] : []);
      pen.arc(...this.project(eye.at), eye.reach * this.zoom, facing - half, facing + half);
      pen.closePath();
      [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = ["#06203388", OBSERVER_COLOUR, 1.2];
      pen.fill();
      pen.stroke();
    }
    for (const point of lines ? eye.lines.map((place) => this.picture.targets[place]) : []) {
      [pen.strokeStyle, pen.lineWidth] = [`${TARGET_COLOUR}70`, 0.8];
      this.trace(pen, [eye.at, point]);
      pen.stroke();
      this.dot(pen, point, TARGET_COLOUR, 1.6);
    }
    if (cones || lines) this.dot(pen, eye.at, OBSERVER_COLOUR, 3.5);
  }

  pointAt(x, y) {
    let nearest = 24;
    this.pointed = null;
    for (const eye of this.shown) {
      const [eyeX, eyeY] = this.project(eye.at);
      const distance = Math.hypot(eyeX - x, eyeY - y);
      if (distance < nearest) [nearest, this.pointed] = [distance, eye];
    }
    this.drawOverlay();
  }

  /** Moves the view by some pixels. */
  pan(right, down) {
    this.centre = [this.centre[0] - right / this.zoom, this.centre[1] + down / this.zoom];
  }

  /** Zooms about a pixel, which stays where it is. */
  zoomAt(x, y, factor) {
    const [right, down] = [x - this.size[0] / 2, y - this.size[1] / 2];
    this.pan(-right, -down);
    this.zoom *= factor;
    this.pan(right, down);
  }
}
