import { Object3D, Quaternion, Vector3 } from "three";

/** An agent's rotation, and how it turns. */
export class Facing {
  #classic;
  #data;
  #speed;
  #quaternion;

  constructor(rules, data, speed) {
    this.#classic = rules === "classic";
    this.#data = data;
    this.#speed = speed;
    this.#quaternion = new Quaternion().setFromAxisAngle(Object3D.DEFAULT_UP, data.yaw);
  }

  get forward() {
    return new Vector3(0, 0, 1).applyQuaternion(this.#quaternion);
  }

  /** The `y` of an Euler in the default order stops at a quarter turn, so it cannot serve. */
  get yaw() {
    const { x, z } = this.forward;
    return Math.atan2(x, z);
  }

  /** Turns for one step, and says whether the agent is then aligned. */
  turnToward(position, target, dt) {
    const way = target.clone().sub(position).setY(0);
    if (way.lengthSq() === 0) return false;
    const goal = new Object3D();
    goal.lookAt(way);
    const { turn_rate, aligned_within } = this.#data;
    if (turn_rate > 0) this.#quaternion.rotateTowards(goal.quaternion, turn_rate * dt);
    else this.#quaternion.slerp(goal.quaternion, this.#share(dt));
    return this.#quaternion.angleTo(goal.quaternion) <= aligned_within;
  }

  #share(dt) {
    if (!this.#data.smooth) return 1;
    return this.#classic ? Math.min(1, this.#speed * dt * 60) : 1 - Math.exp(-this.#speed * dt);
  }
}

export class Rotation {
  #agents;

  constructor(rules, { agents }) {
    this.#agents = new Map(agents.map((data) => [data.id, new Facing(rules, data, data.speed)]));
  }

  step({ aims, dt }) {
    const aligned = new Set();
    for (const { id, position, target } of aims) {
      const agent = this.#agents.get(id);
      if (agent.turnToward(new Vector3(...position), new Vector3(...target), dt)) aligned.add(id);
    }
    return {
      agents: [...this.#agents].map(([id, { yaw }]) => ({ id, yaw, aligned: aligned.has(id) })),
    };
  }
}
