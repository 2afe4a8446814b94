// Boxes on a tile map, in pixels with y down. Doubles hold every 256th of a pixel exactly.

import { MathUtils } from "three";

const GRAIN = 1 / 256;
const LIMIT = 2_000_000;
const NO_CONTACT = { left: false, right: false, floor: false, ceiling: false };

/** The nearest 256th. `Math.round` alone would take a negative half toward zero. */
function snap(pixels) {
  return Math.sign(pixels) * Math.round(Math.abs(pixels) / GRAIN) * GRAIN;
}

function shift(body, axis, distance) {
  body[axis] = MathUtils.clamp(body[axis] + distance, -LIMIT, LIMIT);
}

export class Collision {
  #classic;
  #tile;
  #map;
  #bodies = new Map();

  constructor(rules, { tile, map, bodies }) {
    this.#classic = rules === "classic";
    this.#tile = tile;
    this.#map = map.map((row) => [...row]);
    for (const { id, x, y, big } of bodies) {
      this.#bodies.set(id, { id, x: snap(x), y: snap(y), height: big ? 2 * tile : tile });
    }
  }

  step({ moves, tiles = [] }) {
    for (const { column, row, tile } of tiles) this.#map[row][column] = tile;
    for (const body of this.#bodies.values()) Object.assign(body, NO_CONTACT);
    for (const { id, resize, dx, dy, drop = false } of moves) {
      const body = this.#bodies.get(id);
      if (resize !== "none") this.#resize(body, resize === "grow" ? 2 * this.#tile : this.#tile);
      if (this.#classic) {
        this.#probe(body, snap(dx), snap(dy));
      } else {
        this.#sweep(body, "x", snap(dx), "#");
        this.#sweep(body, "y", snap(dy), dy > 0 && !drop ? "#-" : "#");
      }
    }
    return { bodies: [...this.#bodies.values()].map((body) => ({ ...body })) };
  }

  /** Whether one of the tiles where these columns and rows meet is among `kinds`. */
  #solid(columns, rows, kinds = "#") {
    return rows.some((row) =>
      columns.some((column) => kinds.includes(this.#map[row]?.[column] ?? ".")),
    );
  }

  /** The columns or rows that a span overlaps. */
  #covered(start, size) {
    const first = Math.floor(start / this.#tile);
    const last = Math.floor((start + size - GRAIN) / this.#tile);
    return Array.from({ length: last - first + 1 }, (_, i) => first + i);
  }

  #resize(body, height) {
    const resized = { y: body.y, height };
    shift(resized, "y", body.height - height);
    const before = this.#covered(body.y, body.height);
    const entered = this.#covered(resized.y, height).filter((row) => !before.includes(row));
    if (this.#classic || !this.#solid(this.#covered(body.x, this.#tile), entered)) {
      Object.assign(body, resized);
    }
  }

  /** The `classic` move, which looks only at where the body would land. */
  #probe(body, dx, dy) {
    const tile = this.#tile;
    const { x, y, height } = body;
    const column = (p) => MathUtils.clamp(Math.floor(p / tile), 0, this.#map[0].length - 1);
    const row = (p) => MathUtils.clamp(Math.floor(p / tile), 0, this.#map.length - 1);
    const gap = (p, line) => Math.abs(tile - Math.abs(p - line * tile));

    if (dx !== 0) {
      const rows = [row(y), row(y + height / 2 - 1), row(y + height - 1)];
      const [left, right] = [column(x + dx), column(x + dx + tile - 1)];
      body.right = this.#solid([right], rows);
      body.left = !body.right && this.#solid([left], rows);
      if (body.right) dx = gap(x, right);
      if (body.left) dx = -gap(x, left);
      shift(body, "x", dx);
    }

    const columns = [column(body.x), column(body.x + tile - 1)];
    const [above, below] = [row(y + dy), row(y + dy + height - 1)];
    body.ceiling = this.#solid(columns, [above]);
    body.floor = this.#solid(columns, [below]);
    if (body.ceiling) dy = -gap(y, above);
    if (body.floor) dy = gap(y + height - tile, below);
    shift(body, "y", dy);
  }

  /** The `corrected` move along one axis, through each line of tiles in its way. */
  #sweep(body, axis, distance, kinds) {
    const tile = this.#tile;
    const sideways = axis === "x";
    const size = sideways ? tile : body.height;
    const across = sideways ? this.#covered(body.y, body.height) : this.#covered(body.x, tile);
    const sign = Math.sign(distance);
    const edge = sign > 0 ? body[axis] + size - GRAIN : body[axis];
    const end = Math.floor((edge + distance) / tile);
    for (let line = Math.floor(edge / tile); line !== end; ) {
      line += sign;
      if (sideways ? this.#solid([line], across, kinds) : this.#solid(across, [line], kinds)) {
        distance = (sign > 0 ? line * tile - size : (line + 1) * tile) - body[axis];
        const [back, forth] = sideways ? ["left", "right"] : ["ceiling", "floor"];
        body[sign > 0 ? forth : back] = true;
        break;
      }
    }
    shift(body, axis, distance);
  }
}
