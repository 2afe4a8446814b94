// Prints the hash from the WebAssembly module named on the command line.
import { readFile } from "node:fs/promises";

const { instance } = await WebAssembly.instantiate(await readFile(process.argv[2]));
for (const [simd, backend] of ["scalar", "simd128"].entries()) {
  const hash = BigInt.asUintN(64, instance.exports.tickproof_hash(simd));
  console.log(`${hash.toString(16).padStart(16, "0")} wasm32 ${backend}, 1 thread`);
}
