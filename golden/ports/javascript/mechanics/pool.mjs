/** A fixed set of objects, taken lowest slot first. */
export class Pool {
  #classic;
  #objects;
  #handles = new Map();

  constructor(rules, setup) {
    this.#classic = rules === "classic";
    this.#objects = Array.from({ length: setup.capacity }, () => ({
      active: false,
      ticket: 0,
      generation: 0,
    }));
  }

  step({ op, ticket }) {
    const slot = op === "acquire" ? this.#acquire(ticket) : this.#release(ticket);
    const active = this.#objects.filter((object) => object.active);
    return { ok: slot >= 0, slot, tickets: active.map((object) => object.ticket) };
  }

  #acquire(ticket) {
    const slot = this.#objects.findIndex((object) => !object.active);
    if (slot >= 0) {
      const object = Object.assign(this.#objects[slot], { active: true, ticket });
      this.#handles.set(ticket, { slot, generation: object.generation });
    }
    return slot;
  }

  #release(ticket) {
    const handle = this.#handles.get(ticket);
    if (!handle) return -1;
    const object = this.#objects[handle.slot];
    if (!object.active || (!this.#classic && object.generation !== handle.generation)) return -1;
    object.active = false;
    object.generation += 1;
    return handle.slot;
  }
}
