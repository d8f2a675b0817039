// A ladder's levels, in a browser or in Node.

/**
 * A game is its seed and its moves, so it can be saved as JSON.
 * @typedef {{seed: number, moves: string[], opening?: string}} Game
 * @typedef {object} State
 * @property {string | null} move The move of the level that was asked.
 * @property {number} turn The seat to move, from 0.
 * @property {string[]} legalMoves
 * @property {string} position
 * @property {string} diagram
 * @property {{winner: number | null, termination: string} | null} outcome
 */

/**
 * What to store for each player. `level` is the index of their next level.
 * @typedef {{level: number, elo: number, deviation: number}} PlayerState
 */

/**
 * @param {BufferSource} wasm The compiled module.
 * @param {string} ladder The text of a ladder file.
 */
export async function loadLevels(wasm, ladder) {
  const { instance } = await WebAssembly.instantiate(wasm);
  const { memory, rungs_buffer, rungs_call } =
    /** @type {{memory: WebAssembly.Memory, rungs_buffer: (length: number) => number, rungs_call: () => number}} */ (
      instance.exports
    );
  /** @param {number} length */
  function buffer(length) {
    // The call may grow the memory, so it comes first.
    const address = rungs_buffer(length);
    return new Uint8Array(memory.buffer, address, length);
  }
  /** @param {object} request */
  function call(request) {
    const bytes = new TextEncoder().encode(JSON.stringify(request));
    buffer(bytes.length).set(bytes);
    const reply = JSON.parse(new TextDecoder().decode(buffer(rungs_call())));
    if (reply.error) throw new Error(reply.error);
    return reply;
  }
  /** @type {string[]} Weakest first. */
  const names = call({ ladder });
  return {
    names,
    /** @type {(game: Game) => State} Throws if a move is illegal. */
    state: (game) => call(game),
    /** @type {(game: Game, level: string) => string | null} Null once the game is over. */
    choose: (game, level) => call({ ...game, level }).move,
    /**
     * The rule that chooses each player's next level.
     * @param {number} winChance
     * @param {number[]} [ratings] The levels' ratings among people, if they are known.
     */
    adaptive(winChance, ratings) {
      const rule = { levels: names.length, ratings, winChance };
      return {
        /** @type {() => PlayerState} */
        start: () => call(rule),
        /** @type {(state: PlayerState, level: number, score: number) => PlayerState} */
        update: (state, level, score) => call({ ...rule, game: { state, level, score } }),
      };
    },
  };
}
