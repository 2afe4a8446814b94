// Runs inside a page, as a reader would use it, and leaves what it saw for `run.mjs` to judge.

(() => {
  const errors = [];
  addEventListener("error", (event) => errors.push(`${location.hash}: ${event.message}`));
  const one = (selector) => document.querySelector(selector);
  const count = (selector) => document.querySelectorAll(selector).length;

  function set(selector, value, event) {
    one(selector).value = value;
    one(selector).dispatchEvent(new Event(event));
  }

  /** A short digest of the shapes drawn, without the tips, whose numbers depend on the frame. */
  function shapes() {
    const drawn = [...document.querySelectorAll("#picture :is(path, circle)")];
    const text = drawn
      .map((it) => ["d", "cx", "cy", "r"].map((key) => it.getAttribute(key)))
      .join();
    if (
      /NaN|Infinity|undefined/.test(
        text + one("main").textContent.replace(one("#about").textContent, ""),
      )
    ) {
      errors.push(`${location.hash}: a number is missing`);
    }
    return [...text].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) | 0, 0);
  }

  function visit(link) {
    history.replaceState(null, "", link.getAttribute("href"));
    dispatchEvent(new Event("hashchange"));
    const seen = {
      name: one("#name").firstChild.textContent,
      about: one("#about").textContent,
      verdict: one("#verdict").textContent,
      drawn: !one("#drawn").hidden,
    };
    if (!seen.drawn) return seen;
    Object.assign(seen, {
      position: one("#position").textContent,
      results: one("#results").textContent,
      inputs: one("#inputs").textContent,
      wrongRows: count("tr.differs"),
      wrongMarks: count("#picture .wrong"),
      seenLines: count("#picture .sight.seen"),
      marks: count(
        "#picture :is(.observer, .target, .dial, .slot, .point, .bullet, .body, .agent)",
      ),
      shapes: [shapes()],
    });
    const last = Number(one("#step").max);
    for (const step of new Set([1, Math.ceil(last / 2), last])) {
      set("#step", step, "input");
      seen.shapes.push(shapes());
    }
    set("#side", "side", "change");
    set("#focus", "", "change");
    seen.shapes.push(shapes());
    return seen;
  }

  /** What each control changes, on the case that the page opens with. */
  function controls() {
    const after = (act) => {
      act();
      return { position: one("#position").textContent, shapes: shapes() };
    };
    const click = (selector) => after(() => one(selector).click());
    const key = (name) =>
      after(() =>
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key: name, bubbles: true })),
      );
    return {
      start: after(() => {}),
      next: click("#next"),
      back: click("#back"),
      right: key("ArrowRight"),
      left: key("ArrowLeft"),
      zoomed: click("#in"),
      fitted: click("#fit"),
    };
  }

  const found = {
    diagnosis: one("#diagnosis").hidden ? "" : one("#diagnosis").textContent,
    counts: one("#counts").textContent,
    controls: controls(),
    cases: [...document.querySelectorAll("nav a")].map(visit),
    strays: count("img, iframe, b") + performance.getEntriesByType("resource").length,
    errors,
  };
  set("#filter", "WORKED-example", "input");
  found.filtered = count("nav a:not([hidden])");
  document.documentElement.textContent = `PROBE ${encodeURIComponent(JSON.stringify(found))} END`;
})();
