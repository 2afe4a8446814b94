// Opens the pages of `view`, `check` and `profile` in headless Chromium, and saves screenshots.
//
// Usage: node run.mjs TICKPROOF FOLDER. `just pictures` runs it. Set CHROMIUM to name the browser.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

const [program, folder] = process.argv.slice(2).map((path) => resolve(path));
const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
const golden = (name) => JSON.parse(readFileSync(beside(`../../../../golden/cases/${name}.json`)));
mkdirSync(folder, { recursive: true });

function tickproof(status, ...args) {
  const run = spawnSync(program, args, { cwd: folder, encoding: "utf8", maxBuffer: 1 << 28 });
  assert.equal(run.status, status, run.stderr);
  return run.stdout;
}

function chromium(page, hash, ...args) {
  // Chromium's sandbox will not start as root, which is how containers run.
  const asRoot = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  const options = [
    "--headless",
    "--disable-gpu",
    "--hide-scrollbars",
    "--window-size=1240,900",
    // Chromium otherwise ignores changes of address that come as fast as a probe makes them.
    "--disable-ipc-flooding-protection",
    // The pages are files, and the browser has no business on the network.
    "--no-first-run",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    ...asRoot,
  ];
  const url = pathToFileURL(join(folder, page)).href + hash;
  return execFileSync(process.env.CHROMIUM ?? "chromium", [...options, ...args, url], {
    encoding: "utf8",
    maxBuffer: 1 << 28,
    stdio: ["ignore", "pipe", "ignore"],
    timeout: 600_000,
  });
}

const screenshot = (page, name, hash = "") =>
  chromium(page, hash, `--screenshot=${join(folder, name)}.png`);

function probe(page, file = "probe.js") {
  const script = `<script>${readFileSync(beside(file))}</script>`;
  writeFileSync(join(folder, "probed.html"), readFileSync(join(folder, page)) + script);
  const answer = chromium("probed.html", "", "--dump-dom").match(/PROBE (\S+) END/);
  assert.ok(answer, `a script in ${page} threw`);
  const found = JSON.parse(decodeURIComponent(answer[1]));
  assert.deepEqual(found.errors, []);
  assert.equal(found.strays, 0, "the page loads nothing, and makes no element from text");
  return found;
}

/** Checks altered golden cases on the built-in engines, which then disagree with their `expect`. */
function checkAltered(name, status, cases) {
  const paths = cases.map((content, at) => {
    writeFileSync(join(folder, `${name}-${at}.json`), JSON.stringify(content));
    return ["--cases", `${name}-${at}.json`];
  });
  tickproof(status, "check", "--html", `${name}.html`, ...paths.flat());
  return probe(`${name}.html`);
}

test("every golden case is drawn, with nothing marked wrong", () => {
  const report = JSON.parse(tickproof(0, "check", "--json", "--html", "golden.html"));
  const page = probe("golden.html");
  assert.deepEqual(
    page.cases.map((it) => it.name),
    report.cases.map((it) => it.name),
  );
  assert.deepEqual(
    page.cases.filter((it) => !it.drawn || it.wrongRows || it.wrongMarks),
    [],
  );
  assert.equal(page.counts, `${report.passed} passed`);

  const examples = page.cases.filter((it) => it.name.endsWith("/worked-example"));
  assert.equal(page.filtered, 7);
  const marks = {
    chase: 2,
    collision: 1,
    detection: 5,
    pool: 2,
    projectiles: 2,
    rotation: 1,
    spawner: 4,
  };
  assert.deepEqual(
    Object.fromEntries(examples.map((it) => [it.name.split("/")[0], it.marks])),
    marks,
  );
});

test("a wrong answer is drawn over the right one, in every mechanic", () => {
  const pairs = [
    "detection/leaves-the-area",
    "rotation/three-speeds-at-60-hz",
    "pool/old-handle",
    "spawner/occupied-point",
    "collision/fast-move-tunnels",
    "chase/turn-speed",
  ];
  const cases = pairs.map((pair) => ({ ...golden(`${pair}-corrected`), rules: "classic" }));
  const shot = golden("projectiles/worked-example");
  shot.setup.obstacles[0].center[1] = -35;
  const page = checkAltered("wrong", 1, [...cases, shot]);

  assert.equal(page.counts, "7 failed");
  for (const { name, position, verdict, wrongRows, wrongMarks } of page.cases) {
    assert.ok(verdict.startsWith(position), `${name} opens at the step that failed`);
    assert.ok(wrongRows > 0 && wrongMarks > 0, name);
    screenshot("wrong.html", name.split("/")[0], `#case=${name}`);
  }
});

test("a port's failures come with the diagnosis, in its own axes", () => {
  const port = [process.execPath, beside("wide-cone.mjs"), program, "request.json"];
  tickproof(1, "check", "--mechanic", "detection", "--html", "port.html", "--", ...port);
  const page = probe("port.html");
  const failure = page.cases.find((it) => it.name === "detection/worked-example");
  assert.match(page.diagnosis, /^Diagnosisfov-half-angle/);
  assert.match(failure.verdict, /target 4 is outside the cone/);
  assert.match(failure.inputs, /unity frame.*id: 4, position: \[-6, 1, 2\]/s);
  assert.deepEqual([failure.seenLines, failure.wrongMarks], [1, 1]);
  assert.ok(
    page.cases.some((it) => !it.drawn && it.verdict),
    "a skipped case says why",
  );
  screenshot("port.html", "report", "#case=detection/worked-example");
});

test("a frame changes the numbers and not the picture", () => {
  for (const name of ["detection/box-turned-about-a-slanted-axis", "chase/worked-example"]) {
    const [kit, ...others] = ["blender", "unity", "unreal", "godot"].map((frame) => {
      tickproof(0, "view", name, "--frame", frame, "--out", "view.html");
      return probe("view.html").cases[0];
    });
    for (const other of others) {
      assert.deepEqual(other.shapes, kit.shapes, name);
      assert.notEqual(other.inputs, kit.inputs);
    }
  }
});

test("buttons and keys step and zoom", () => {
  writeFileSync(join(folder, "view.html"), tickproof(0, "view", "detection/worked-example"));
  const { start, next, back, right, left, zoomed, fitted } = probe("view.html").controls;
  assert.deepEqual([start.position, next.position], ["step 1 of 2", "step 2 of 2"]);
  assert.equal(new Set([start, next, zoomed].map((it) => it.shapes)).size, 3);
  assert.deepEqual([back, right, left, fitted], [start, next, start, start]);
  screenshot("view.html", "view");
});

test("markup in a case stays text, and odd cases still open", () => {
  const text = "</script><b>bold</b> <!-- /* SCRIPT */ &amp; é#1&step=2";
  const bare = (mechanic, setup) => ({
    format: 1,
    name: mechanic,
    mechanic,
    rules: "classic",
    setup,
    steps: [],
  });
  const cases = [
    { ...golden("pool/worked-example"), name: text, about: text },
    { ...golden("rotation/worked-example"), name: text, about: "The same name again." },
    ...["detection", "rotation", "projectiles", "chase"].map((mechanic) => bare(mechanic, {})),
    bare("pool", { capacity: 1 << 20 }),
    bare("spawner", { points: 1 }),
    bare("collision", { map: ["#"] }),
  ];
  const page = checkAltered("odd", 0, cases);
  assert.deepEqual(
    page.cases.map((it) => [it.name, it.about]),
    cases.map((it) => [it.name, it.about ?? ""]),
  );
});

test("a profile has its charts, and a map that answers the pointer", () => {
  tickproof(
    0,
    "profile",
    "interior",
    "--frames",
    "20",
    "--interval",
    "0.1",
    "--sweep",
    "--html",
    "profile.html",
  );
  const { hover, zoomed, fitted, cut, cards } = probe("profile.html", "probe-profile.js");
  assert.match(hover, /^Observer \d+ sees \d+/);
  assert.deepEqual({ zoomed, fitted, cut }, { zoomed: true, fitted: true, cut: true });
  assert.deepEqual(cards, [
    "Frame time",
    "Stages",
    "Funnel",
    "How late sightings come",
    "Growth",
    "Findings",
  ]);
  screenshot("profile.html", "profile");
});

test("a profile opens on its crowd, and has no legend where there is no work", () => {
  const plain = "v -900 0 -900\nv -900 0 900\nv 900 0 900\nv 900 0 -900\nf 1 2 3 4\n";
  writeFileSync(join(folder, "plain.obj"), `${plain}v 0 0 0\nv 9 0 0\nv 9 3 0\nf 5 6 7\n`);
  tickproof(0, "profile", "plain.obj", "--observers", "9", "--targets", "0", "--html", "idle.html");
  const { level, legend, firstCut, frame } = probe("idle.html", "probe-profile.js");
  assert.deepEqual({ level, legend }, { level: true, legend: null });
  assert.match(firstCut, /^1\.[78] m$/);
  assert.match(frame, / [µm]s$/);
});

test("a cone on a profile's map ends at walls and at other bodies", () => {
  const source = readFileSync(beside("../../../profile/src/report/page/geometry.js"), "utf8");
  const { face, coneRim } = new Function(`${source}; return { face, coneRim };`)();
  const eye = { at: [0, 0, 2], facing: 0, fov: 90, reach: 10 };
  const wall = face([4, 1, 0, 4, 90, 0, 4, 1, 90]);
  const bodies = [0, 7].map((x) => [x, 0, 0, x, 0, 3, 1]);
  const rim = coneRim(eye, [wall], bodies).map((point) => point.map(Math.round));
  assert.deepEqual([rim[0], rim[90], rim[180]], [[7, -7], [6, 0], [4, 4]]);
});
