import { Box3, MathUtils, Object3D, Vector3 } from "three";
import { ALL_LAYERS, layersOf } from "./obstacles.mjs";

export class Target {
  constructor({ id, position, layers = [0], samples = [] }) {
    this.id = id;
    this.position = new Vector3(...position);
    this.layers = layersOf(layers);
    this.points = samples.length ? [] : [this.position];
    for (let i = 0; i < samples.length; i += 3) {
      this.points.push(new Vector3().fromArray(samples, i).add(this.position));
    }
  }
}

/** What one observer makes of a target: its area, its line of sight and its cone. */
export class Sight {
  #data;
  #eye = new Object3D();
  #forward;
  #offset;
  #looksFor;
  #blockedBy;

  constructor(data) {
    this.#data = data;
    this.#forward = new Vector3(...data.forward);
    this.#offset = new Vector3(...data.offset);
    if (data.planar) this.#forward.y = this.#offset.y = 0;
    this.#eye.lookAt(this.#forward.normalize());
    this.#eye.position.fromArray(data.position);
    this.#looksFor = data.looks_for ? layersOf(data.looks_for) : ALL_LAYERS;
    this.#blockedBy = data.blocked_by ? layersOf(data.blocked_by) : ALL_LAYERS;
  }

  /** The way from the eye to a point, as this observer looks at it. */
  toward(point) {
    const way = point.clone().sub(this.#eye.position);
    return this.#data.planar ? way.setY(0) : way;
  }

  inArea(target, alreadySeen) {
    const { id, area, range, half_extents, lose_range } = this.#data;
    if (target.id === id || !this.#looksFor.test(target.layers)) return false;
    const toLocal = this.#eye.quaternion.clone().invert();
    const local = this.toward(target.position).applyQuaternion(toLocal).sub(this.#offset);
    if (alreadySeen && lose_range > 0 && local.length() <= lose_range) return true;
    if (area === "sphere") return local.length() <= range;
    const half = new Vector3(...half_extents);
    return new Box3(half.clone().negate(), half).containsPoint(local);
  }

  /** The share of a target's points that are visible, or 0 when too few are. */
  detect(target, obstacles) {
    const { close_radius, threshold = 0 } = this.#data;
    if (close_radius > 0 && this.toward(target.position).length() <= close_radius) return 1;
    const visible = target.points.filter((point) => this.#sees(target, point, obstacles));
    const share = Math.fround(visible.length / target.points.length);
    return share >= threshold ? share : 0;
  }

  #sees(target, point, obstacles) {
    const way = this.toward(point);
    if (this.#forward.angleTo(way) > MathUtils.degToRad(this.#data.fov / 2)) return false;
    const distance = way.length();
    const bodies = [this.#data.id, target.id];
    const eye = this.#eye.position;
    const hit = obstacles.firstHit(eye, way.normalize(), distance, this.#blockedBy, bodies);
    return hit === undefined;
  }
}
