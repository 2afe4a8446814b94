// Vectors. The data is in the port's own axes; pictures are made in [right, forward, up].

const add = (a, b) => a.map((part, axis) => part + b[axis]);
const scale = (a, by) => a.map((part) => part * by);
const subtract = (a, b) => add(a, scale(b, -1));
const dot = (a, b) => a.reduce((sum, part, axis) => sum + part * b[axis], 0);
const length = (a) => Math.hypot(...a);
const cross = (a, b) =>
  [
    [1, 2],
    [2, 0],
    [0, 1],
  ].map(([i, j]) => a[i] * b[j] - a[j] * b[i]);
const unit = (a, otherwise) => (length(a) > 0 ? scale(a, 1 / length(a)) : otherwise);

/** A point or a direction of the port's, as [right, forward, up]. */
const place = (vector) => REPORT.axes.map((axis) => dot(axis, vector));

/** Where a yaw of the port's faces. */
const facing = (yaw) => [-Math.sin(yaw * REPORT.yaw_sign), Math.cos(yaw), 0];

/** The port's name for right (0), forward (1) or up (2), such as "−Z". */
function axisName(direction) {
  const axis = REPORT.axes[direction];
  const index = axis.findIndex((part) => part !== 0);
  return (axis[index] > 0 ? "+" : "−") + "XYZ"[index];
}

const triples = (flat) =>
  Array.from({ length: flat.length / 3 }, (_, at) => flat.slice(3 * at, 3 * at + 3));

/** The corners of the box that reaches these three arms each way from its centre. */
const corners = (centre, arms) =>
  arms.reduce((ends, arm) => ends.flatMap((end) => [add(end, arm), subtract(end, arm)]), [centre]);

function rotate(quaternion, vector) {
  const [x, y, z, w] = unit(quaternion);
  const twice = scale(cross([x, y, z], vector), 2);
  return add(add(vector, scale(twice, w)), cross([x, y, z], twice));
}

/** The convex hull of points on the screen. */
function hull(points) {
  const sorted = [...points].sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const turn = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
  const half = (run) => {
    const chain = [];
    for (const point of run) {
      while (chain.length > 1 && turn(chain.at(-2), chain.at(-1), point) <= 1e-6) chain.pop();
      chain.push(point);
    }
    return chain.slice(0, -1);
  };
  return [...half(sorted), ...half(sorted.reverse())];
}

/** The smallest box that holds every point that it is given. */
class Bounds {
  low = [Infinity, Infinity, Infinity];
  high = [-Infinity, -Infinity, -Infinity];

  hold(point, radius = 0) {
    point.forEach((part, axis) => {
      this.low[axis] = Math.min(this.low[axis], part - radius);
      this.high[axis] = Math.max(this.high[axis], part + radius);
    });
  }

  /** The middle and the size along one axis. */
  span(axis) {
    const [low, high] = [this.low[axis], this.high[axis]];
    return low <= high ? [(low + high) / 2, high - low] : [0, 0];
  }
}
