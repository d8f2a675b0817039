// Holds the adaptive difficulty of the WebAssembly levels to the test vectors.
// Usage: node adapt.mjs MODULE LADDER VECTORS, where the ladder has eight levels as the vectors do.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { loadLevels } from "../../examples/web/levels.mjs";

const [wasm, ladder, vectorsFile] = process.argv.slice(2);
const levels = await loadLevels(readFileSync(wasm), readFileSync(ladder, "utf8"));
const vectors = JSON.parse(readFileSync(vectorsFile, "utf8"));
const { win_chance, ratings } = vectors.adaptive;
assert.ok(vectors.updates.length > 0);
for (const adaptive of [levels.adaptive(win_chance), levels.adaptive(win_chance, ratings)]) {
  assert.deepEqual(adaptive.start(), vectors.start);
  for (const { state, level, score, after } of vectors.updates) {
    assert.deepEqual(adaptive.update(state, level, score), after);
  }
}
