// Prints the moves that the WebAssembly levels make in each game on the standard input.
// Usage: node replay.mjs MODULE LADDER < GAMES

import { readFileSync } from "node:fs";
import { loadLevels } from "../../examples/web/levels.mjs";

const [wasm, ladder] = process.argv.slice(2);
const levels = await loadLevels(readFileSync(wasm), readFileSync(ladder, "utf8"));
for (const { seed, opening, first, second } of JSON.parse(readFileSync(0, "utf8"))) {
  const game = { seed: Number(seed), opening, moves: /** @type {string[]} */ ([]) };
  for (let state = levels.state(game); !state.outcome; state = levels.state(game)) {
    game.moves.push(levels.choose(game, [first, second][state.turn]));
  }
  console.log(game.moves.join(" "));
}
