// An app that plays exported levels against each other, and prints each game's moves. Its rules and
// its bot are those of connect4.py. Each line of its input is as in `2024 easy hard`.

import { readFileSync } from "node:fs";
import { chooseMove, load } from "./rungs-levels.mjs";

const WIN = 1000;
const WORTH = [1, 2, 4, 7, 4, 2, 1];
const DIRECTIONS = [
  [1, 0],
  [0, 1],
  [1, 1],
  [1, -1],
];

/** @typedef {number[][]} Board Each column lists the seats of its stones, from the bottom up. */

/** @type {(board: Board) => number} */
const turn = (board) => board.flat().length % 2;

/** @type {(board: Board) => number[]} */
const openColumns = (board) => [...board.keys()].filter((column) => board[column].length < 6);

/** @type {(board: Board, column: number) => Board} */
const drop = (board, column) =>
  board.map((stones, index) => (index === column ? [...stones, turn(board)] : stones));

/** @type {(board: Board, column: number) => boolean} */
function wins(board, column) {
  const seat = turn(board);
  const row = board[column].length;
  /** @type {(across: number, up: number) => number} */
  const run = (across, up) => {
    let steps = 1;
    while (board[column + steps * across]?.[row + steps * up] === seat) steps++;
    return steps - 1;
  };
  return DIRECTIONS.some(([x, y]) => run(x, y) + run(-x, -y) >= 3);
}

/** @type {(board: Board, column: number, nodes: number) => number} */
function score(board, column, nodes) {
  if (wins(board, column)) return WIN;
  const worth = 10 * WORTH[column];
  if (nodes < 7) return worth;
  const after = drop(board, column);
  const replies = openColumns(after).map((reply) => score(after, reply, Math.floor(nodes / 7)));
  return replies.length > 0 ? worth - Math.max(...replies) : worth;
}

/** @type {(board: Board) => import("./rungs-levels.mjs").Bot} */
const botAt = (board) => (request) => {
  const columns = openColumns(board);
  const scores = columns.map((column) =>
    score(board, column, Math.floor(Number(request.nodes) / 7)),
  );
  const best = columns.filter((_, index) => scores[index] === Math.max(...scores));
  return {
    move: String(best[request.seed % best.length]),
    move_scores: Object.fromEntries(columns.map((column, index) => [column, scores[index]])),
    move_priors: Object.fromEntries(columns.map((column) => [column, WORTH[column]])),
  };
};

/** @type {(seed: number, seats: import("./rungs-levels.mjs").Level[]) => Promise<string[]>} */
async function play(seed, seats) {
  /** @type {Board} */
  let board = WORTH.map(() => []);
  const moves = [];
  while (openColumns(board).length > 0) {
    const legalMoves = openColumns(board).map(String);
    const winningMove = legalMoves.find((move) => wins(board, Number(move))) ?? null;
    const now = { seed, seat: turn(board), ply: board.flat().length, legalMoves, winningMove };
    const move = await chooseMove(seats[now.seat], now, botAt(board));
    moves.push(move);
    if (wins(board, Number(move))) break;
    board = drop(board, Number(move));
  }
  return moves;
}

const { levels } = load(readFileSync("levels.json", "utf8"));
const byName = Object.fromEntries(levels.map((level) => [level.name, level]));
for (const line of readFileSync(0, "utf8").trim().split("\n")) {
  const [seed, first, second] = line.trim().split(" ");
  const moves = await play(Number(seed), [byName[first], byName[second]]);
  console.log(moves.join(" "));
}
