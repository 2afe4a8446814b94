// A detection port in the `unity` frame that takes `fov` for a half angle. It borrows the rest
// from `tickproof run`, whose path is its argument.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const [tickproof, scratch] = process.argv.slice(2);

function misread(field, value) {
  if (field === "fov") return Math.min(360, 2 * value);
  if (!Array.isArray(value)) return value;
  const [x, y, z, w] = value;
  if (["position", "forward", "offset", "center"].includes(field)) return [-x, -z, y];
  if (field === "half_extents") return [x, z, y];
  return field === "rotation" ? [x, z, -y, w] : value;
}

function answer({ type, seq, mechanic, rules, setup, steps }) {
  if (type === "hello")
    return { name: "my port", frame: "unity", supports: ["detection/corrected"] };
  writeFileSync(scratch, JSON.stringify({ format: 1, mechanic, rules, setup, steps }));
  return { seq, ...JSON.parse(execFileSync(tickproof, ["run", scratch])) };
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(
    JSON.stringify({ tickproof: 1, type: "reply", ...answer(JSON.parse(line, misread)) }),
  );
}
