// Sends the person's actions, and keeps the latest view that src/play/site.rs has answered with.
// biome-ignore-all lint/correctness/noUnusedVariables: other files follow this in the same script.

/**
 * @typedef {"win" | "draw" | "loss"} GameResult
 * @typedef {{hand: string | null, squares: number[], also: number[], reason: string}} RefusedMove
 *
 * @typedef {object} PlayedGame As in src/play/game/view.rs.
 * @property {string} person
 * @property {number | null} level
 * @property {boolean} is_blind
 * @property {number} seat
 * @property {boolean} is_seat_drawn
 * @property {Board} board
 * @property {string} cells
 * @property {string[]} hands
 * @property {boolean} is_check
 * @property {number[]} checked
 * @property {string} caption
 * @property {number[]} changed
 * @property {[string, number][]} moves
 * @property {Record<number, string | undefined>} marks
 * @property {string} news
 * @property {boolean} is_waiting
 * @property {ShownMove[]} clicks
 * @property {RefusedMove[]} refused
 * @property {ShownMove | null} hint
 * @property {boolean} helped
 * @property {ShownCount | null} count
 * @property {"unjudged" | "disputed" | null} count_doubt
 * @property {boolean} is_resumed
 * @property {[GameResult, string] | null} ending
 * @property {boolean} has_failed
 * @property {GameResult | null} if_left
 * @property {number[]} results
 *
 * @typedef {object} View
 * @property {string} name
 * @property {string[]} levels
 * @property {string[]} seats
 * @property {boolean} suggests_blind
 * @property {string} turn
 * @property {PlayedGame | null} game
 * @property {string | null} error
 * @property {"illegal" | "refused" | "name-taken" | "failed" | "unstored" | null} error_kind
 * @property {string | null} unstored
 *
 * @typedef {{action: string} & Record<string, unknown>} Action
 */

/** A reply is shown no sooner than this many milliseconds after the person's move. */
const REPLY_PAUSE = 350;

/** The milliseconds between two attempts to reach a server that does not answer. */
const RECONNECT_PAUSE = 2000;

/** @type {View} */
let view = {
  name: "",
  levels: [],
  seats: [],
  suggests_blind: false,
  turn: "",
  game: null,
  error: null,
  error_kind: null,
  unstored: null,
};

/** The name of the action whose answer is awaited, or "" if none is. */
let awaited = "";

/** Says that the latest action was carried out, if the board does not show that. */
let receipt = "";

/** Counts the calls of `send`. The answer to any but the latest is out of date. */
let sendings = 0;

let reconnectTimer = 0;

/** @type {(milliseconds: number) => Promise<void>} */
const pauseFor = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

/**
 * The view after an action. If the server gives none, the old view with the reason as its error.
 * @param {Action} action
 * @returns {Promise<{answer: View, isPassing: boolean}>} `isPassing` if it is worth asking again.
 */
async function exchange(action) {
  /** @type {(error: string) => View} */
  const failed = (error) => ({ ...view, error, error_kind: "failed" });
  try {
    const body = JSON.stringify({ ...action, turn: view.turn });
    // Under the page's own policy some browsers would hide its origin, which the server checks.
    const response = await fetch("game", { method: "POST", body, referrerPolicy: "same-origin" });
    if (response.ok) return { answer: await response.json(), isPassing: false };
    return { answer: failed(await response.text()), isPassing: response.status === 503 };
  } catch {
    const error = "The server does not answer. Your game is saved, and goes on once it is back";
    return { answer: failed(error), isPassing: true };
  }
}

/** @type {(answer: View) => boolean} Whether the action that got this answer was carried out. */
const wasCarriedOut = ({ error_kind }) => error_kind === null || error_kind === "unstored";

/**
 * Sends an action, and then asks for the level's reply for as long as the game waits for one. Any
 * request that is under way is overtaken.
 * @param {Action} action
 * @param {(isDone: boolean) => void} [onAnswer] Told whether the action was carried out.
 */
async function send(action, onAnswer) {
  const sending = ++sendings;
  clearTimeout(reconnectTimer);
  document.body.ariaBusy = "true";
  awaited = action.action;
  receipt = "";
  showControls();

  for (let next = action; awaited; next = { action: "reply" }) {
    const isPaced = awaited === "reply" && !matchMedia("(prefers-reduced-motion)").matches;
    const [{ answer, isPassing }] = await Promise.all([
      exchange(next),
      pauseFor(isPaced ? REPLY_PAUSE : 0),
    ]);
    if (sending !== sendings) return;

    // The reason for a refusal stays in sight while the level replies.
    const keepsError = next !== action && wasCarriedOut(answer) && !wasCarriedOut(view);
    view = keepsError ? { ...answer, error: view.error, error_kind: view.error_kind } : answer;
    awaited = view.game?.is_waiting && view.error_kind !== "failed" ? "reply" : "";
    if (next === action) onAnswer?.(wasCarriedOut(answer));
    showView();
    if (isPassing) reconnectTimer = setTimeout(refresh, RECONNECT_PAUSE);
  }
  document.body.ariaBusy = "false";
}

/** Fetches the game as it stands, and offers a first one to someone who has none. */
function refresh() {
  send({ action: "show" }, (isDone) => {
    if (isDone && !view.game) openSetup();
  });
}
