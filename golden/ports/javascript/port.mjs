// Every mechanic on three.js, in the `gltf` frame: +Y is up, and an object faces +Z.

import { Chase } from "./mechanics/chase.mjs";
import { Collision } from "./mechanics/collision.mjs";
import { Detection } from "./mechanics/detection.mjs";
import { Pool } from "./mechanics/pool.mjs";
import { Projectiles } from "./mechanics/projectiles.mjs";
import { Rotation } from "./mechanics/rotation.mjs";
import { Spawner } from "./mechanics/spawner.mjs";
import { serve } from "./plumbing.mjs";

await serve({
  name: "three.js",
  frame: "gltf",
  mechanics: {
    detection: Detection,
    rotation: Rotation,
    pool: Pool,
    spawner: Spawner,
    projectiles: Projectiles,
    collision: Collision,
    chase: Chase,
  },
  features: [
    ...["mesh", "sphere", "box-area"],
    ...["lose-range", "close-radius", "planar", "layers", "samples"],
    ...["turn-rate", "aligned", "one-way", "tile-edits"],
  ],
});
