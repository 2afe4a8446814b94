// A pool's slots and a spawner's points: one row of cells for expected, and one for got.

/**
 * Lays out `count` cells for each set of results, and has `drawCell` fill them. When they do not
 * all fit, it shows those around the cell `focus`.
 */
function drawCells(canvas, entry, { count, focus, noun }, drawCell) {
  const sets = [
    ["expected", entry.expected],
    ["actual", entry.actual],
  ].filter(([, it]) => it);
  const size = Math.max(40, Math.min(84, (canvas.width - 130) / count));
  const shown = Math.min(count, Math.max(1, Math.floor((canvas.width - 129) / size)));
  const first = Math.max(0, Math.min(count - shown, focus - (shown >> 1)));
  const left = Math.max(100, (canvas.width - shown * size) / 2);
  const top = (canvas.height - sets.length * (size + 24)) / 2 + 30;
  const range = shown < count ? ` ${first} to ${first + shown - 1}, of ${count}` : "";
  canvas.text([10, 20], count ? noun + range : `no ${noun}`, "quiet");

  sets.forEach(([tone], row) => {
    const y = top + row * (size + 24);
    canvas.text([left - 80, y + size / 2 + 4], tone === "actual" ? "got" : tone, `${tone} bold`);
    for (let index = first; index < first + shown; index += 1) {
      const centre = [left + (index - first + 0.5) * size, y + size / 2];
      const box = (style) =>
        canvas.rectangle(
          add(centre, [3 - size / 2, 3 - size / 2]),
          add(centre, [size / 2 - 3, size / 2 - 3]),
          style,
        );
      if (row === 0) canvas.text([centre[0], y - 5], String(index), "middle quiet");
      drawCell({ tone, index, centre, size, box });
    }
  });
}

/** The ticket in each slot. A `core` port need not report slots, so a clash takes the next one. */
function slotOwners(steps, results, step) {
  const slots = new Map(
    results
      .slice(0, step + 1)
      .flatMap((result, at) =>
        steps[at].op === "acquire" && result.ok ? [[steps[at].ticket, result.slot]] : [],
      ),
  );
  const owners = new Map();
  for (const ticket of results[step]?.tickets ?? []) {
    let slot = Math.max(0, slots.get(ticket) ?? 0);
    while (owners.has(slot)) slot += 1;
    owners.set(slot, ticket);
  }
  return owners;
}

const pool = {
  legend: [
    ["expected wash heavy", "active, with its ticket"],
    ["quiet dashed", "inactive"],
    ["expected bold", "taken or freed in this step"],
    ["actual bold", "got, where it differs"],
  ],

  draw(canvas, entry, step) {
    const { setup, steps } = entry.request;
    const [right, got] = [entry.expected[step], entry.actual?.[step]];
    const owners = {
      expected: slotOwners(steps, entry.expected, step),
      actual: slotOwners(steps, entry.actual ?? [], step),
    };
    const count = [...owners.actual.keys()].reduce(
      (most, at) => Math.max(most, at + 1),
      setup.capacity,
    );
    const tickets = new Set(right?.tickets);
    const [focus, kept] = [Math.max(0, right?.slot ?? 0), new Set(got?.tickets)];

    drawCells(canvas, entry, { count, focus, noun: "slots" }, ({ tone, index, centre, box }) => {
      const [ticket, due] = [owners[tone].get(index), owners.expected.get(index)];
      const active = ticket !== undefined;
      const misplaced = entry.tier === "exact" && ticket !== due;
      const wrong =
        tone === "actual" &&
        (misplaced || (active ? !tickets.has(ticket) : due !== undefined && !kept.has(due)));
      box(active ? `slot wash ${wrong ? "actual" : "expected"}` : "slot quiet dashed");
      if (wrong) box("wrong actual bold");
      else if ((tone === "actual" ? got : right)?.slot === index) box("expected bold");
      if (active) canvas.text(add(centre, [0, 4]), String(ticket), "middle bold");
    });

    if (!right) return;
    const word = (result) => (result.ok ? "ok" : "refused");
    const operation = `${steps[step].op} ticket ${steps[step].ticket}: ${word(right)}`;
    canvas.text([canvas.width / 2, 40], operation, "middle expected bold");
    if (got && got.ok !== right.ok) {
      canvas.text([canvas.width / 2, 57], `got ${word(got)}`, "wrong middle actual bold");
    }
  },
};

/** The timer's due times around this step, with the step itself as a bar. */
function drawTimer(canvas, { setup: { delay, interval }, steps }, step) {
  const now = steps.slice(0, step + 1).reduce((sum, it) => sum + it.dt, 0);
  const span = Math.max(4 * interval, 1.5 * steps[step].dt);
  const start = Math.max(0, now - 0.8 * span);
  const at = (time, down = 0) => [100 + ((time - start) / span) * (canvas.width - 200), 50 + down];
  canvas.line([at(start), at(start + span)], "quiet");
  canvas.line([at(now - steps[step].dt), at(now)], "expected heavy");
  canvas.text(at(now, -14), `${Number(now.toPrecision(7))} s`, "middle expected");
  // Past a few hundred, ticks are only a smear.
  const stride = Math.ceil(span / interval / 300);
  const first = Math.max(0, Math.ceil((start - delay) / interval));
  for (let firing = first; delay + firing * interval <= start + span; firing += stride) {
    const due = delay + firing * interval;
    canvas.line([at(due, -7), at(due, 7)], "bold", `firing ${firing}`);
    if (span / interval <= 12)
      canvas.text(at(due, 21), `${Number(due.toPrecision(5))}`, "middle quiet");
  }
}

const spawner = {
  legend: [
    ["expected heavy", "this step, on the timer"],
    ["bold", "a firing is due"],
    ["expected wash heavy", "spawned on, with its place in the order"],
    ["actual bold", "got, where it differs"],
  ],

  draw(canvas, entry, step) {
    const { setup, steps } = entry.request;
    if (!steps[step]) return;
    drawTimer(canvas, entry.request, step);
    const right = entry.expected[step];
    const places = (result, point) =>
      result?.spawned.flatMap((it, at) => (it === point ? [at + 1] : [])).join(", ");
    const focus = right.spawned[0] ?? steps[step].hit[0] ?? 0;

    drawCells(canvas, entry, { count: setup.points, focus, noun: "spawn points" }, (cell) => {
      const { index, centre, size, box } = cell;
      const result = entry[cell.tone][step];
      const [targets, order] = [result?.occupancy[index] ?? 0, places(result, index)];
      const wrong = targets !== right.occupancy[index] || order !== places(right, index);
      const tone = wrong ? "actual" : "expected";
      box(order ? `point wash ${tone}` : "point quiet");
      if (wrong) box("wrong actual bold");
      if (targets) canvas.circle(centre, size / 7, `${tone} filled`);
      if (targets > 1) canvas.text(add(centre, [size / 6, 4]), `×${targets}`, `${tone} bold`);
      if (order) canvas.text(add(centre, [7 - size / 2, 17 - size / 2]), order, tone);
      if (steps[step].hit.includes(index))
        canvas.text(add(centre, [0, size / 2 - 7]), "hit", "middle quiet");
    });
  },
};
