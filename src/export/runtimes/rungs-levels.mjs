// Plays the levels of levels.json as rungs played them. Written by `rungs export`.
//
//   const { levels, adaptive } = load(textOfLevelsJson);
//   let state = adaptive.start();
//   const turn = { seed, seat, ply, legalMoves, winningMove };
//   const move = await chooseMove(levels[state.level], turn, myBot);
//   state = adaptive.update(state, state.level, score);
//
// It needs ES2020 and no package. You may use it under the MIT or the Apache 2.0 licence.

const FORMAT = 1;

/**
 * An entry of `levels`. A key that the rung does not set is null.
 * @typedef {object} Level
 * @property {string} name
 * @property {number | null} nodes
 * @property {number | null} depth
 * @property {Record<string, unknown>} options
 * @property {boolean} move_scores
 * @property {boolean} move_priors
 * @property {number} random_moves
 * @property {number | null} temperature
 * @property {number | null} max_loss
 * @property {number | null} prior_weight
 * @property {number | null} opening_temperature
 * @property {{nodes: number, lead: number, after: number} | null} finish
 */

/**
 * What the rules say of the move that is to be chosen.
 * @typedef {object} Turn
 * @property {number} seed One whole number for the whole game, from 0 to 2 ** 53.
 * @property {number} seat 0 or 1.
 * @property {number} ply How many moves the game has had.
 * @property {string[]} legalMoves In the referee's order.
 * @property {string | null} winningMove The first of them that wins at once. Null if the game hides
 *   anything.
 */

/**
 * Your bot takes a JSON bot's request, less the position, and gives that bot's reply.
 * @typedef {(request: BotRequest) => Reply | Promise<Reply>} Bot
 * @typedef {Pick<Level, "nodes" | "depth" | "options" | "move_scores" | "move_priors">
 *   & {seed: number}} BotRequest
 * @typedef {{move: string, move_scores?: Record<string, number>,
 *   move_priors?: Record<string, number>, score?: number, nodes?: number}} Reply
 */

/**
 * @typedef {{move: string, score: number | null}} Candidate
 * @typedef {{temperature: number, maxLoss: number, priorWeight: number}} Softmax
 */

/**
 * Reads levels.json. The levels come weakest first.
 * @param {string} text
 * @returns {{levels: Level[], adaptive: Adaptive}}
 */
export function load(text) {
  const { format, levels, adaptive } = JSON.parse(text);
  if (format !== FORMAT) {
    throw new Error("levels.json is of another format: export both files again");
  }
  return { levels, adaptive: new Adaptive(adaptive.ratings, adaptive.win_chance) };
}

/**
 * The level's move. The bot is asked once, twice or not at all, and may search in a worker.
 * @type {(level: Level, turn: Turn, bot: Bot) => Promise<string>}
 */
export async function chooseMove(level, turn, bot) {
  const seatBits = (derive(BigInt(turn.seed), SEAT, turn.seat) << 1n) | BigInt(turn.seat);
  const seatSeed = BigInt.asUintN(48, seatBits);
  const seed = derive(seatSeed, MOVE, turn.ply);
  const softmax = softmaxAt(level, turn.ply);
  if (softmax && turn.winningMove) return turn.winningMove;

  const draw = Number(chacha(derive(seatSeed, RANDOM_MOVE, turn.ply)) >> 11n);
  let randomMove = null;
  if (draw < Math.floor(level.random_moves * 2 ** 53)) {
    randomMove = turn.legalMoves[Number((chacha(seed) * BigInt(turn.legalMoves.length)) >> 64n)];
  }

  // The longer a game drags on, the likelier a level that is winning is to end it.
  let finish = level.finish;
  if (finish) {
    const chance = (turn.ply - finish.after) / (2 * finish.after);
    if (uniform(derive(seed, FINISH, 0)) >= chance) finish = null;
  }
  if (randomMove !== null && !finish) return randomMove;

  const { nodes, depth, options, move_scores, move_priors } = level;
  const botSeed = Number(BigInt.asUintN(31, seed));
  const request = { nodes, depth, seed: botSeed, options, move_scores, move_priors };
  const reply = await ask(bot, request, turn);
  const { move, score } = softmax ? pick(reply, softmax, seed, turn) : scoredMoves(reply)[0];
  if (!finish || score === null || score < finish.lead) return randomMove ?? move;

  const ownNodes = nodes ?? reply.nodes ?? 0;
  if (ownNodes >= finish.nodes && !softmax) return move;
  const larger = { ...request, nodes: Math.max(ownNodes, finish.nodes), depth: null };
  return (await ask(bot, larger, turn)).move;
}

/** @type {(bot: Bot, request: BotRequest, turn: Turn) => Promise<Reply>} */
async function ask(bot, request, turn) {
  const reply = await bot(request);
  if (!turn.legalMoves.includes(reply.move)) {
    throw new Error(`the bot's move ${reply.move} is not legal`);
  }
  return reply;
}

/**
 * Null if the level plays its bot's own move. The first 8 plies may be warmer.
 * @type {(level: Level, ply: number) => Softmax | null}
 */
function softmaxAt(level, ply) {
  let temperature = level.temperature ?? 0;
  let maxLoss = level.max_loss;
  const openingTemperature = level.opening_temperature ?? 0;
  if (ply < 8 && openingTemperature > temperature) {
    if (maxLoss !== null || temperature === 0) {
      maxLoss = Math.max(maxLoss ?? 0, 3 * openingTemperature);
    }
    temperature = openingTemperature;
  } else if (level.temperature === null && maxLoss === null) {
    return null;
  }
  const priorWeight = temperature > 0 ? (level.prior_weight ?? 0) : 0;
  return { temperature, maxLoss: maxLoss ?? Infinity, priorWeight };
}

/**
 * The bot's own move, then its others from the best down, capped at its score.
 * @type {(reply: Reply) => Candidate[]}
 */
function scoredMoves(reply) {
  const ranked = Object.entries(reply.move_scores ?? {});
  ranked.sort(([move, score], [other, rival]) => rival - score || (move < other ? -1 : 1));
  const ownEntry = ranked.find(([move]) => move === reply.move) ?? ranked[0];
  const ownScore = ownEntry?.[1] ?? reply.score ?? null;
  if (ownScore === null) return [{ move: reply.move, score: null }];
  const others = ranked.filter(([move]) => move !== reply.move);
  return [
    { move: reply.move, score: whole(ownScore) },
    ...others.map(([move, score]) => ({ move, score: whole(Math.min(score, ownScore)) })),
  ];
}

/**
 * Adds Gumbel noise and the prior to each move's score, and takes the highest sum.
 * @type {(reply: Reply, softmax: Softmax, seed: bigint, turn: Turn) => Candidate}
 */
function pick(reply, { temperature, maxLoss, priorWeight }, seed, turn) {
  const candidates = scoredMoves(reply);
  if (maxLoss === Infinity) {
    const scored = new Set(candidates.map(({ move }) => move));
    for (const move of turn.legalMoves) {
      if (!scored.has(move)) candidates.push({ move, score: null });
    }
  }
  if (priorWeight > 0 && !reply.move_priors) {
    throw new Error("the bot gives no move_priors, which this level needs");
  }
  const priors = new Map(Object.entries(reply.move_priors ?? {}));

  for (;;) {
    const points = candidates.map(({ score }, index) =>
      score === null ? (index === 0 ? 0 : UNSCORED) : clamp(score, -WIN, WIN),
    );
    let best = 0;
    let highestSum = -Infinity;
    for (const [index, { move }] of candidates.entries()) {
      if (points[index] < points[0] - maxLoss) continue;
      const noise = -Math.log(-Math.log(uniform(derive(seed, NOISE, index))));
      let sum = points[index] + temperature * noise;
      if (priorWeight > 0) sum += temperature * priorWeight * Math.log(priors.get(move) ?? 0);
      // The points never rise along the list, so of equal sums the first wins.
      if (sum > highestSum) {
        best = index;
        highestSum = sum;
      }
    }
    const [picked] = candidates.splice(best, 1);
    if (turn.legalMoves.includes(picked.move)) return picked;
  }
}

/** Rounds a half away from zero. @type {(score: number) => number} */
const whole = (score) => Math.sign(score) * Math.round(Math.abs(score));

/** @type {(value: number, lowest: number, highest: number) => number} */
const clamp = (value, lowest, highest) => Math.max(lowest, Math.min(highest, value));

// A score counts for at most WIN, and a move without one for UNSCORED.
const WIN = 5000;
const UNSCORED = -6900;

// What a seed is derived for.
const SEAT = 2n;
const MOVE = 3n;
const RANDOM_MOVE = 4n;
const NOISE = 9n;
const FINISH = 20n;

/** A step of SplitMix64. @type {(value: bigint) => bigint} */
function mix(value) {
  let z = BigInt.asUintN(64, value + 0x9e3779b97f4a7c15n);
  z = BigInt.asUintN(64, (z ^ (z >> 30n)) * 0xbf58476d1ce4e5b9n);
  z = BigInt.asUintN(64, (z ^ (z >> 27n)) * 0x94d049bb133111ebn);
  return z ^ (z >> 31n);
}

/** @type {(seed: bigint, purpose: bigint, index: number) => bigint} */
const derive = (seed, purpose, index) => mix(mix(mix(seed) ^ purpose) ^ BigInt(index));

/** @type {(seed: bigint) => number} */
const uniform = (seed) => (Number(seed >> 12n) + 0.5) / 2 ** 52;

/** The first 64 bits of ChaCha8, with the seed as its key. @type {(seed: bigint) => bigint} */
function chacha(seed) {
  const start = [0x61707865, 0x3320646e, 0x79622d32, 0x6b206574];
  const words = new Uint32Array(16);
  words.set([...start, Number(seed & 0xffffffffn), Number(seed >> 32n)]);
  /** @type {(added: number, addend: number, rotated: number, bits: number) => void} */
  const stir = (added, addend, rotated, bits) => {
    words[added] += words[addend];
    const word = words[rotated] ^ words[added];
    words[rotated] = (word << bits) | (word >>> (32 - bits));
  };
  for (let round = 0; round < 8; round++) {
    const slant = round % 2; // Columns, then diagonals.
    for (let a = 0; a < 4; a++) {
      const [b, c, d] = [1, 2, 3].map((row) => 4 * row + ((a + row * slant) % 4));
      stir(a, b, d, 16);
      stir(c, d, b, 12);
      stir(a, b, d, 8);
      stir(c, d, b, 7);
    }
  }
  words[0] += start[0];
  words[1] += start[1];
  return BigInt(words[0]) | (BigInt(words[1]) << 32n);
}

/**
 * What to store for each player. `level` is the index of their next level.
 * @typedef {{level: number, elo: number, deviation: number}} PlayerState
 */

/** Chooses each player's next level, so that they win about `winChance` of their games. */
export class Adaptive {
  /**
   * @param {number[]} ratings
   * @param {number} winChance
   */
  constructor(ratings, winChance) {
    this.ratings = ratings;
    this.winChance = winChance;
  }

  /** @returns {PlayerState} The state of a new player. */
  start() {
    const lowest = Math.min(...this.ratings);
    const span = Math.max(...this.ratings) - lowest;
    return {
      level: Math.floor(this.ratings.length / 4),
      elo: Math.round(lowest + span / 2),
      deviation: Math.round(Math.max(200, 0.4 * span)),
    };
  }

  /**
   * The state after a game against `level`. The score is 1, 0.5 or 0 for the player.
   * @type {(state: PlayerState, level: number, score: number) => PlayerState}
   */
  update(state, level, score) {
    if (!Number.isInteger(level) || level < 0 || !(score >= 0 && score <= 1)) {
      throw new RangeError("give a level's index, and a score of 1, 0.5 or 0");
    }
    const top = this.ratings.length - 1;
    const { elo, deviation } = rate(state, this.ratings, Math.min(level, top), score);
    const flattening = Math.sqrt(1 + (deviation / 315) ** 2);
    const misses = this.ratings.map((rating) =>
      Math.round(1e6 * Math.abs(expected((elo - rating) / flattening) - this.winChance)),
    );
    let best = misses.indexOf(Math.min(...misses));
    const previous = Math.min(state.level, top);
    if ((score > 0.5 && best < previous) || (score < 0.5 && best > previous)) best = previous;
    return { level: best, elo, deviation };
  }
}

/**
 * The posterior's mean and deviation, with 35 Elo added to that for what a player learns.
 * @type {(state: PlayerState, ratings: number[], level: number, score: number)
 *   => {elo: number, deviation: number}}
 */
function rate({ elo, deviation }, ratings, level, score) {
  const lowest = Math.min(...ratings) - 600;
  const highest = Math.max(...ratings) + 600;
  const mean = clamp(elo, lowest, highest);
  let total = 0;
  let sum = 0;
  let sumOfSquares = 0;
  for (let z = -4; z <= 4; z += 0.25) {
    const lead = mean + z * deviation - ratings[level];
    const likelihood = expected(lead) ** score * expected(-lead) ** (1 - score);
    const weight = Math.exp((-z * z) / 2) * likelihood;
    total += weight;
    sum += weight * z;
    sumOfSquares += weight * z * z;
  }
  const shift = sum / total;
  const variance = (sumOfSquares / total - shift * shift) * deviation * deviation;
  return {
    elo: Math.floor(clamp(mean + shift * deviation, lowest, highest) + 0.5),
    deviation: Math.round(Math.sqrt(variance + 35 * 35)),
  };
}

/** @type {(lead: number) => number} */
const expected = (lead) => 1 / (1 + 10 ** (-clamp(lead, -5000, 5000) / 400));
