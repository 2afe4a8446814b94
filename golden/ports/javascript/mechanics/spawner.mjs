/** Targets on spawn points, which a timer brings back. */
export class Spawner {
  #classic;
  #setup;
  #occupancy;
  #inactive = 0;
  #time = 0;
  #firings = 0;

  constructor(rules, setup) {
    this.#classic = rules === "classic";
    this.#setup = setup;
    this.#occupancy = new Array(setup.points).fill(1);
  }

  step({ hit, dt }) {
    for (const point of hit) {
      if (this.#occupancy[point] > 0) {
        this.#occupancy[point] -= 1;
        this.#inactive += 1;
      }
    }
    this.#time += dt;
    const { delay, interval, draws } = this.#setup;
    const spawned = [];
    for (; delay + this.#firings * interval <= this.#time * (1 + 2 ** -23); this.#firings += 1) {
      if (this.#inactive > 0) spawned.push(this.#spawn(draws[this.#firings % draws.length]));
    }
    return { spawned, occupancy: [...this.#occupancy] };
  }

  #spawn(draw) {
    const points = [...this.#occupancy.keys()].filter(
      (point) => this.#classic || this.#occupancy[point] === 0,
    );
    const point = points[draw % points.length];
    this.#occupancy[point] += 1;
    this.#inactive -= 1;
    return point;
  }
}
