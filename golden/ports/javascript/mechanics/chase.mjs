import { Vector3 } from "three";
import { Detection } from "./detection.mjs";
import { Facing } from "./rotation.mjs";

class Agent {
  #classic;
  #data;
  #velocity = new Vector3();

  constructor(rules, data) {
    this.#classic = rules === "classic";
    this.#data = data;
    this.position = new Vector3(...data.position);
    this.facing = new Facing(rules, data, data.turn_speed);
  }

  asObserver() {
    return {
      ...this.#data,
      position: this.position.toArray(),
      forward: this.facing.forward.toArray(),
      area: "sphere",
      offset: [0, 0, 0],
      watching: true,
    };
  }

  move(destination, dt) {
    if (!destination) {
      this.#velocity.set(0, 0, 0);
      return;
    }
    const { move_speed, stop_radius, smoothing } = this.#data;
    const wanted = destination.clone().sub(this.position).setY(0);
    wanted.setLength(wanted.length() <= stop_radius ? 0 : move_speed);
    this.#velocity.lerp(wanted, this.#classic ? smoothing : 1 - (1 - smoothing) ** (60 * dt));
    this.position.addScaledVector(this.#velocity, dt);
  }
}

/** Perception, then movement, then rotation. */
export class Chase {
  #agents;
  #detection;

  constructor(rules, setup) {
    this.#agents = new Map(setup.agents.map((data) => [data.id, new Agent(rules, data)]));
    this.#detection = new Detection("corrected", { ...setup, observers: [] });
  }

  step(step) {
    const { observers } = this.#detection.step({
      ...step,
      remove: step.remove.filter((id) => !this.#agents.has(id)),
      observers: [...this.#agents.values()].map((agent) => agent.asObserver()),
    });
    const orders = new Map(step.orders.map((order) => [order.id, new Vector3(...order.destination)]));
    const agents = observers.map(({ id, seen }) => {
      const agent = this.#agents.get(id);
      const target = this.#nearest(id, seen);
      agent.move(orders.get(id) ?? target?.position, step.dt);
      const aligned = !!target && agent.facing.turnToward(agent.position, target.position, step.dt);
      const chasing = target?.id ?? -1;
      return { id, position: agent.position.toArray(), yaw: agent.facing.yaw, chasing, aligned };
    });
    return { agents };
  }

  #nearest(agent, seen) {
    const sight = this.#detection.sightOf(agent);
    const distance = (target) => sight.toward(target.position).lengthSq();
    const targets = seen.map((id) => this.#detection.targets.get(id));
    return targets.sort((a, b) => distance(a) - distance(b) || a.id - b.id)[0];
  }
}
