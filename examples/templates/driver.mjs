// A whole driver for rungs: it reads one JSON line, plays one game, and writes one line.
//
// In this game, for any number of seats, the players take turns at picking a card from either end
// of a row, and score what they pick. Put your own game in `play`, and keep these rules:
//
// - Keep `seats` under `[driver]` in the ladder, also for two players.
// - Take all chance from the seeds, and none from Math.random.
// - Count nodes, never seconds.
// - Apply a seat's `random_moves`, if it has any.
// - Write only replies to stdout. Logs go to console.error.

import { createInterface } from "node:readline";

const TURNS = 6;

/**
 * Random numbers from 0 to 1, by a linear congruential generator.
 * @param {number} seed
 */
function generator(seed) {
  let state = seed % 2 ** 32;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** @type {(row: number[], isLeft: boolean) => number} */
const take = (row, isLeft) => (isLeft ? row.shift() : row.pop()) ?? 0;

/**
 * The bot: it tries each end in as many random playouts as it has nodes. True is the left end.
 * @type {(row: number[], seats: number, picks: number, nodes: number, random: () => number) => boolean}
 */
function choose(row, seats, picks, nodes, random) {
  let leadOfLeft = random() - 0.5;
  for (let node = 2; node <= nodes; node += 2) {
    const later = Array.from({ length: picks - 1 }, () => random() < 0.5);
    for (const isLeft of [true, false]) {
      const rest = [...row];
      [isLeft, ...later].forEach((end, pick) => {
        const card = take(rest, end);
        if (pick % seats === 0) leadOfLeft += isLeft ? card : -card;
      });
    }
  }
  return leadOfLeft > 0;
}

/**
 * Each seat's points, of which more is better, and the deal with every move.
 * @param {{opening_seed: number, seats: {nodes: number, seed: number, random_moves?: number}[]}} request
 */
function play({ opening_seed, seats }) {
  const randoms = seats.map((seat) => generator(seat.seed));
  // Every game of a round gets this seed, with the players in other seats.
  const deal = generator(opening_seed);
  const picks = TURNS * Math.max(2, seats.length);
  const row = Array.from({ length: 2 * picks }, () => Math.floor(10 * deal()));
  const [scores, moves] = [seats.map(() => 0), [row.join("")]];
  for (let pick = 0; pick < picks; pick++) {
    const at = pick % seats.length;
    const [{ nodes, random_moves = 0 }, random] = [seats[at], randoms[at]];
    const isLeft =
      random() < random_moves
        ? random() < 0.5
        : choose(row, seats.length, picks - pick, nodes, random);
    scores[at] += take(row, isLeft);
    moves.push(isLeft ? "left" : "right");
  }
  return { scores, moves: moves.join(" ") };
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  console.log(JSON.stringify({ id: request.id, ...play(request) }));
}
