// A tickproof port. Add a mechanic, then run `tickproof check` in this folder.
//
// A mechanic is a class:
//
//     class Rotation {
//       constructor(rules, setup) { ... }
//       step(step) { return { agents: [...] }; }
//     }
//
// `tickproof export --frame gltf --name rotation/worked-example` shows what it is given, and
// `tickproof run --frame gltf rotation/worked-example` shows what it should return.

import { serve } from "./plumbing.mjs";
// import { Rotation } from "./rotation.mjs";

await serve({
  name: "my port",
  // The axes of three.js objects: +Y is up, and yaw `a` faces (sin a, 0, cos a).
  frame: "gltf",
  mechanics: {
    // rotation: Rotation,
  },
  features: [],
});
