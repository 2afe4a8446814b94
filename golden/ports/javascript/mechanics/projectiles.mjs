import { Ray, Vector3 } from "three";
import { Obstacles } from "./obstacles.mjs";

/** Pooled bullets, which cast a ray over each step's flight. */
export class Projectiles {
  #capacity;
  #obstacles = new Obstacles();
  #bullets = new Map();

  constructor(_rules, setup) {
    this.#capacity = setup.capacity;
    this.#obstacles.update(setup);
  }

  step(step) {
    this.#obstacles.update(step);
    const result = { dropped: [], hits: [], expired: [], bullets: [] };
    for (const { id, position, direction, speed, range } of step.fire) {
      const path = new Ray(new Vector3(...position), new Vector3(...direction).normalize());
      if (this.#bullets.size < this.#capacity) {
        this.#bullets.set(id, { path, speed, range, flown: 0 });
      } else {
        result.dropped.push(id);
      }
    }
    for (const [id, bullet] of this.#bullets) {
      const { path, speed, range, flown } = bullet;
      const reach = Math.min(speed * step.dt, range - flown);
      const obstacle = this.#obstacles.firstHit(path.at(flown, new Vector3()), path.direction, reach);
      bullet.flown += speed * step.dt;
      if (obstacle === undefined && bullet.flown <= range) {
        result.bullets.push({ id, position: path.at(bullet.flown, new Vector3()).toArray() });
        continue;
      }
      if (obstacle === undefined) result.expired.push(id);
      else result.hits.push({ id, obstacle });
      this.#bullets.delete(id);
    }
    return result;
  }
}
