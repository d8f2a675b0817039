// Shows the views that src/play/view.rs sends, and sends the person's actions back.

/**
 * @typedef {object} PlayedGame
 * @property {string} person
 * @property {number | null} level
 * @property {number} seat
 * @property {Board} board
 * @property {string} cells
 * @property {number[]} changed
 * @property {[string, number][]} moves
 * @property {string[]} legal
 * @property {string | null} hint
 * @property {boolean} helped
 * @property {["win" | "draw" | "loss", string] | null} ending
 * @property {boolean} counts
 * @property {number[]} results
 * @typedef {{name: string, levels: string[], seats: string[], turn: string,
 *   game: PlayedGame | null, error: string | null}} View
 */

/** A reply is shown no sooner than this many milliseconds after the person's move. */
const PAUSE = 350;

/** @type {Record<string, Record<string, string>>} */
const PIECES = {
  chess: { k: "king", q: "queen", r: "rook", b: "bishop", n: "knight", p: "pawn" },
  xiangqi: {
    k: "general",
    a: "advisor",
    b: "elephant",
    n: "horse",
    r: "chariot",
    c: "cannon",
    p: "soldier",
  },
  battleship: { o: "miss", x: "hit", "#": "sunk" },
  gomoku: { b: "black", w: "white" },
  go: { b: "black", w: "white" },
};

/** @type {View} */
let view = { name: "", levels: [], seats: [], turn: "", game: null, error: null };
/** @type {string[]} The squares of the move that is being made. */
let chosen = [];
let [isBusy, isResigning] = [false, false];

/** @type {(id: string) => HTMLElement} */
const part = (id) => byId(id, HTMLElement);
const dialog = byId("setup", HTMLDialogElement);
const [who, typed] = ["who", "move"].map((id) => byId(id, HTMLInputElement));
const [levelChoice, seatChoice] = ["level", "seat"].map((id) => byId(id, HTMLSelectElement));

/**
 * Sends an action, and then asks for the rung's moves for as long as it is the rung's turn.
 * @param {Record<string, unknown>} action
 */
async function send(action) {
  if (isBusy) return;
  [isBusy, isResigning, chosen] = [true, false, []];
  document.body.ariaBusy = "true";
  for (let next = action; isBusy; next = { action: "reply" }) {
    const pause = new Promise((done) => setTimeout(done, next.action === "reply" ? PAUSE : 0));
    try {
      const body = JSON.stringify({ ...next, turn: view.turn });
      const answer = await (await fetch("game", { method: "POST", body })).json();
      if (!matchMedia("(prefers-reduced-motion)").matches) await pause;
      view = answer;
    } catch {
      view.error = "rungs does not answer. Start `rungs play` again: your game is saved";
    }
    const { game, error } = view;
    isBusy = !!game && !error && !game.ending && game.legal.length === 0;
    if (next.action === "new" && !error) dialog.close();
    show();
  }
  document.body.ariaBusy = "false";
}

/** @type {(move: string) => string[]} */
const squaresOf = (move) => move.toLowerCase().match(/[a-z]\d+/g) ?? [];

/** @type {(game: PlayedGame, squares: string[]) => string[]} */
const movesThrough = (game, squares) =>
  game.legal.filter((move) => squares.every((square, at) => squaresOf(move)[at] === square));

/**
 * @param {PlayedGame} game
 * @param {string} square
 */
function choose(game, square) {
  if (isBusy) return;
  const tries = square === chosen[0] ? [] : [[...chosen.slice(0, 1), square], [square]];
  chosen = tries.find((squares) => movesThrough(game, squares).length > 0) ?? [];
  const moves = movesThrough(game, chosen);
  if (chosen.length > 0 && moves.length === 1 && squaresOf(moves[0]).length === chosen.length) {
    send({ action: "move", text: moves[0] });
  } else show();
}

/** @param {PlayedGame} game */
function showBoard(game) {
  const { board, seat, cells, changed } = game;
  const names = seat ? ["Opponent", game.person] : [game.person, "Opponent"];
  const flipped = seat === 1 && (board.kind === "chess" || board.kind === "xiangqi");
  const drawings = drawBoard(board, { cells: [...cells], changed, flipped }, names);
  // In battleship, the first drawing is to be the opponent's grid.
  const offset = board.kind === "battleship" && seat === 0 ? cells.length / 2 : 0;
  if (offset) drawings.reverse();
  /** @type {(cell: number) => string} */
  const contents = (cell) => {
    const letter = cells[offset + cell];
    const side =
      board.kind === "chess" || board.kind === "xiangqi" ? view.seats[letter < "a" ? 0 : 1] : "";
    return letter === "." ? "" : `${side} ${PIECES[board.kind]?.[letter.toLowerCase()]}`.trim();
  };
  const from = chosen.slice(0, 1);
  const targets = from.length ? movesThrough(game, from).map((move) => squaresOf(move)[1]) : [];
  const marks = {
    active: [...game.legal.map((move) => squaresOf(move)[0]), ...targets],
    targets,
    hinted: squaresOf(game.hint ?? ""),
    selected: chosen[0] ?? null,
    isPlacing: game.legal.some((move) => squaresOf(move).length === 1),
  };
  addSquares(drawings[0], contents, marks, (square) => choose(game, square));
  const hadFocus = part("board").contains(document.activeElement);
  part("board").replaceChildren(...drawings);
  const entry = part("board").querySelector('[tabindex="0"]');
  if (hadFocus && entry instanceof SVGElement) entry.focus({ preventScroll: true });
}

/**
 * Buttons for the moves that squares cannot tell apart: promotions, and those with no square.
 * @param {PlayedGame} game
 */
function showChoices(game) {
  const hasNoSquare = game.legal.filter(
    (it) => game.board.kind === "text" || !squaresOf(it).length,
  );
  const buttons = (chosen.length === 2 ? movesThrough(game, chosen) : hasNoSquare).map((move) => {
    const button = textElement(
      "button",
      (chosen.length === 2 && PIECES.chess[move.slice(-1)]) || move,
    );
    button.addEventListener("click", () => send({ action: "move", text: move }));
    return Object.assign(button, { value: move });
  });
  part("choices").replaceChildren(...buttons);
  if (chosen.length === 2) buttons[0]?.focus();
}

/** @type {(game: PlayedGame) => string[]} Its tone, its headline and the rest. */
function statusOf({ ending, legal, hint, moves, seat }) {
  if (ending) {
    const words = { win: ["pass", "You won"], draw: ["", "A draw"], loss: ["fail", "You lost"] };
    return [...words[ending[0]], `${ending[1]}.`];
  }
  if (legal.length === 0) return ["waiting", view.error ? "Waiting" : "Thinking…", ""];
  if (chosen.length === 2) return ["", "Promote to", ""];
  const passes = moves.slice(-2).filter(([move]) => move === "pass");
  const isResumed = view.game?.board.kind === "go" && passes.length === 2;
  if (!hint && isResumed) {
    return ["", "Your move", "The dead stones are not agreed. Capture any, or pass again."];
  }
  const last = moves.at(-1);
  const reply = last && last[1] !== seat ? `Your opponent played ${last[0]}.` : "";
  return [
    "",
    last?.[0].endsWith("+") ? "Check" : "Your move",
    hint ? `The top level would play ${hint}.` : reply,
  ];
}

/** @param {PlayedGame} game */
function showMoves({ moves }) {
  /** @type {HTMLElement[]} */
  const rows = [];
  moves.forEach(([move, seat], at) => {
    if (at === 0 || seat <= moves[at - 1][1]) {
      rows.push(document.createElement("li"));
      if (seat === 1) rows[rows.length - 1].append(textElement("span", "…"));
    }
    rows[rows.length - 1].append(textElement("span", move));
  });
  part("moves").replaceChildren(...rows);
  part("moves").scrollTop = part("moves").scrollHeight;
}

function show() {
  const { game, error, levels, seats } = view;
  document.title = `Play ${view.name}`;
  part("name").textContent = view.name;
  const problem = error ? `${error[0].toUpperCase()}${error.slice(1)}.` : "";
  part(dialog.open ? "setup-note" : "problem").textContent = problem;
  part("error").hidden = !error || dialog.open;
  part("game").hidden = !game;
  if (!game) return;
  const [[lost, drawn, won], level] = [game.results, game.level];
  part("opponent").textContent = level === null ? "A hidden level" : levels[level];
  const place = level === null ? "" : ` · level ${level + 1} of ${levels.length}`;
  part("opponent-note").textContent = `${seats[1 - game.seat]}${place}`;
  part("person").textContent = game.person;
  const record = won + drawn + lost ? ` · ${won} won, ${drawn} drawn, ${lost} lost` : "";
  part("person-note").textContent = `${seats[game.seat]}${record}`;
  const [tone, headline, rest] = statusOf(game);
  part("status").className = tone;
  part("status").replaceChildren(textElement("b", headline), ` ${rest}`);
  part("help").textContent = game.helped
    ? "This game had help, so it is left out of the ratings."
    : "A hint or a take-back leaves the game out of the ratings.";
  for (const id of ["actions", "typed"]) part(id).hidden = !!game.ending;
  part("again").hidden = !game.ending;
  part("resign").textContent = isResigning ? "Really?" : "Resign";
  byId("hint", HTMLButtonElement).disabled = game.legal.length === 0;
  byId("undo", HTMLButtonElement).disabled = !game.moves.some(([, seat]) => seat === game.seat);
  typed.placeholder = game.legal.length ? `Type ${game.legal[0]}…` : "";
  showBoard(game);
  showChoices(game);
  showMoves(game);
}

function openSetup() {
  const { game, levels, seats } = view;
  if (levelChoice.length === 0) {
    levelChoice.append(...levels.map((name, at) => new Option(`${at + 1}. ${name}`, `${at}`)));
    levelChoice.append(new Option("Blind: follow my results", ""));
    seatChoice.append(
      ...seats.map((name, at) => new Option(name, `${at}`)),
      new Option("Either", ""),
    );
  }
  if (game) [who.value, levelChoice.value] = [game.person, `${game.level ?? ""}`];
  part("blind-note").hidden = levelChoice.value !== "";
  part("setup-note").textContent = game?.counts ? "The game in progress will count as a loss." : "";
  dialog.showModal();
  part("start").focus();
}

/** @type {(id: string, kind: string, act: () => void) => void} */
const on = (id, kind, act) =>
  part(id).addEventListener(kind, (event) => {
    event.preventDefault();
    act();
  });

on("new", "click", openSetup);
on("again", "click", openSetup);
on("cancel", "click", () => dialog.close());
on("level", "change", () => {
  part("blind-note").hidden = levelChoice.value !== "";
});
on("settings", "submit", () => {
  const [level, seat] = [levelChoice, seatChoice].map(({ value }) =>
    value ? Number(value) : null,
  );
  send({ action: "new", person: who.value, level, seat });
});
on("typed", "submit", () => {
  if (isBusy || !typed.value.trim()) return;
  send({ action: "move", text: typed.value });
  typed.value = "";
});
on("retry", "click", () => send({ action: "show" }));
on("hint", "click", () => send({ action: "hint" }));
on("undo", "click", () => send({ action: "undo" }));
on("resign", "click", () => {
  isResigning = !isResigning;
  if (isResigning) show();
  else send({ action: "resign" });
});
send({ action: "show" }).then(() => view.game || view.error || openSetup());
