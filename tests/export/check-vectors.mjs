// Holds the JavaScript runtime to vectors.json, and prints how many vectors it passed.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { chooseMove, load } from "./rungs-levels.mjs";

const text = readFileSync("vectors.json", "utf8");
const { levels, adaptive } = load(text);
const { moves, start, updates } = JSON.parse(text);

for (const vector of moves) {
  const message = JSON.stringify(vector);
  const turn = { ...vector, legalMoves: vector.legal_moves, winningMove: vector.winning_move };
  const move = await chooseMove(levels[vector.level], turn, ({ nodes, depth, seed }) => {
    const search = vector.searches.shift();
    assert.deepEqual({ nodes, depth, seed }, search?.request, message);
    return search.reply;
  });
  assert.equal(move, vector.move, message);
  assert.equal(vector.searches.length, 0, message);
}
assert.deepEqual(adaptive.start(), start);
for (const { state, level, score, after } of updates) {
  assert.deepEqual(adaptive.update(state, level, score), after);
}
assert.throws(() => adaptive.update(start, 0, "win"), RangeError);
assert.throws(() => adaptive.update(start, "easy", 1), RangeError);
console.log(moves.length + updates.length);
