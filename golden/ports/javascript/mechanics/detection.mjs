import { Obstacles } from "./obstacles.mjs";
import { Sight, Target } from "./sight.mjs";

/** Who sees whom, from one pass to the next. */
export class Detection {
  targets = new Map();
  #classic;
  #observers = new Map();
  #obstacles = new Obstacles();

  constructor(rules, setup) {
    this.#classic = rules === "classic";
    this.#update(setup);
  }

  step(step) {
    this.#update(step);
    return { observers: [...this.#observers.values()].map((observer) => this.#pass(observer)) };
  }

  sightOf(id) {
    return this.#observers.get(id).sight;
  }

  #update({ remove = [], observers, targets, obstacles }) {
    for (const id of remove) {
      this.#observers.delete(id);
      this.targets.delete(id);
      for (const { detected } of this.#observers.values()) detected.delete(id);
    }
    for (const data of observers) {
      // `detected` holds the targets whose last signal was "detected", each with its share.
      const old = this.#observers.get(data.id) ?? { id: data.id, detected: new Map(), seen: [] };
      this.#observers.set(data.id, { ...old, sight: new Sight(data), watching: data.watching });
    }
    for (const data of targets) this.targets.set(data.id, new Target(data));
    this.#obstacles.update({ remove, obstacles });
  }

  #pass(observer) {
    const { id, sight, watching, detected, seen: before } = observer;
    const inArea = [...this.targets.values()].filter((target) =>
      sight.inArea(target, detected.has(target.id)),
    );
    if (!this.#classic) detected.clear();
    for (const target of watching ? inArea : []) {
      const share = sight.detect(target, this.#obstacles);
      if (share > 0) detected.set(target.id, share);
      else detected.delete(target.id);
    }
    observer.seen = [...detected.keys()];
    return {
      id,
      in_area: inArea.map((target) => target.id),
      seen: observer.seen,
      gained: observer.seen.filter((target) => !before.includes(target)),
      lost: before.filter((target) => !detected.has(target)),
      visible: [...detected].map(([target, share]) => ({ id: target, share })),
    };
  }
}
