// Steps through the sample games.
//
// A place in a game is a ply, counted after the opening, so the opening's own moves are at 0 and
// below. Half a ply before a move that the review lists, that move is shown beside a better one.

/**
 * A move, its seat, the length of the picture after it, and the runs of cells that it changed.
 * @typedef {[string, number, number, [number, string][]]} Frame
 * @typedef {{board?: Board, pieces?: Record<string, Piece>, hands?: string[], caption?: string,
 *   checked?: number[]}} Details
 * @typedef {number | {mate: number}} Score From the mover's side.
 * @typedef {object} Game Its pictures are the `Frames` of src/arena/frames.rs.
 * @property {number} number As in games.csv.
 * @property {string[]} names The players, by seat.
 * @property {string} result
 * @property {(Score | null)[]} scores What each mover said.
 * @property {Record<number, string | undefined>} faults What was wrong with a move, by its ply.
 * @property {Board} board
 * @property {string[]} seats What the game calls its seats.
 * @property {string} start The cells before the opening's moves.
 * @property {Frame[]} opening
 * @property {string} [unshown_opening]
 * @property {Frame[]} frames
 * @property {Record<number, Details | undefined>} details
 * @property {{ply: number, played: ShownMove, better: ShownMove}[]} [comparisons]
 * @property {ShownCount} [count]
 */

/** Engines that see a mate and give no distance are stored as mating in this many moves. */
const UNKNOWN_MATE = 999;

/** The highest score of a built-in bot, which it gives when it sees a forced win. */
const BOTS_WIN = 30000;

/**
 * The board and the picture after `ply`.
 * @param {Game} game
 * @param {number} ply
 * @returns {{board: Board, picture: Picture}}
 */
function sceneAt(game, ply) {
  const frames = [...game.opening, ...game.frames].slice(0, game.opening.length + ply);
  const cells = [...game.start];
  /** @type {number[]} */
  let changed = [];
  for (const [, , length, runs] of frames) {
    cells.length = length;
    changed = [];
    for (const [start, run] of runs) {
      [...run].forEach((cell, along) => {
        cells[start + along] = cell;
        changed.push(start + along);
      });
    }
  }

  let board = game.board;
  /** @type {Picture} */
  const picture = { cells, changed, checked: game.details[frames.length]?.checked };
  for (let moves = 0; moves <= frames.length; moves++) {
    const details = game.details[moves] ?? {};
    board = details.board ?? board;
    if (board.kind === "grid") board = { ...board, pieces: { ...board.pieces, ...details.pieces } };
    picture.hands = details.hands ?? picture.hands;
    picture.caption = details.caption ?? picture.caption;
  }
  if (ply === game.frames.length) picture.count = game.count;
  return { board, picture };
}

/**
 * @param {Game} game
 * @param {number} place
 */
function drawingsAt(game, place) {
  const { board, picture } = sceneAt(game, Math.floor(place));
  const comparison = game.comparisons?.find(({ ply }) => ply === place + 0.5);
  if (comparison) {
    const { ply, played, better } = comparison;
    const seat = game.frames[ply - 1][1];
    picture.changed = [];
    picture.arrows = [{ move: played, seat, tone: "bad" }];
    if (better.move !== played.move) picture.arrows.push({ move: better, seat, tone: "good" });
  }
  return drawBoard(board, picture, game.names);
}

/**
 * A score from the first seat's side. A mate is as far as a score can go.
 * @param {Score} score
 * @param {number} mover
 */
function pointsForFirst(score, mover) {
  const own = typeof score === "number" ? score : score.mate > 0 ? 1e6 : -1e6;
  return mover === 0 ? own : -own;
}

/** @type {(points: number) => string} */
const signed = (points) =>
  `${points > 0 ? "+" : points < 0 ? "−" : ""}${Math.abs(points).toLocaleString("en")}`;

/**
 * @param {Score} score
 * @param {number} mover
 * @param {string[]} seats
 */
function scoreInWords(score, mover, seats) {
  const points = pointsForFirst(score, mover);
  if (typeof score === "number" && Math.abs(score) !== BOTS_WIN) {
    return `${signed(points)} for ${seats[0]}`;
  }
  const winner = seats[points > 0 ? 0 : 1];
  const moves = typeof score === "number" ? 0 : Math.abs(score.mate);
  return moves && moves < UNKNOWN_MATE ? `${winner} wins in ${moves}` : `${winner} is winning`;
}

/**
 * @param {Game} game
 * @param {number} place
 */
function statusAt(game, place) {
  const { opening, frames, seats } = game;
  const ply = Math.ceil(place);
  const sentences = [];
  if (ply > 0) {
    const [move, seat] = frames[ply - 1];
    const score = game.scores[ply - 1] ?? null;
    const said = score === null ? "" : ` (${scoreInWords(score, seat, seats)})`;
    sentences.push(`Ply ${ply} of ${frames.length}: ${seats[seat]} plays ${move}${said}.`);
    sentences.push(game.faults[ply] ?? "");
  } else if (ply === 0) {
    const moves = [game.unshown_opening ?? [], opening.map(([move]) => move)].flat().join(" ");
    sentences.push(moves ? `The opening: ${moves}.` : "The opening.");
  } else {
    const last = opening[opening.length + ply - 1];
    sentences.push(last ? `In the opening, ${seats[last[1]]} plays ${last[0]}.` : "The start.");
  }

  if (place === frames.length) {
    if (game.count) sentences.push(`${countInWords(game.count, seats)}.`);
    sentences.push(`Result: ${game.result}.`);
  } else if (place === ply && game.details[opening.length + ply]?.checked) {
    sentences.push("Check.");
  }
  return sentences.filter(Boolean).join(" ");
}

/**
 * What the arrows on the board at `place` mean, if it has any.
 * @param {Game} game
 * @param {number} place
 */
function arrowKeyAt(game, place) {
  const comparison = game.comparisons?.find(({ ply }) => ply === place + 0.5);
  if (!comparison) return [];
  const { played, better } = comparison;
  /** @type {(className: string, text: string) => HTMLElement} */
  const entry = (className, text) => Object.assign(textElement("span", text), { className });
  const key = [entry("played", `Played: ${played.text}`)];
  if (better.move !== played.move) key.push(entry("better", `Better: ${better.text}`));
  return key;
}

/**
 * Each player's evaluation over the game, from the first seat's side, with a mark at `ply`.
 * @param {Game} game
 * @param {number} ply
 * @param {(ply: number) => void} show
 * @returns {Element[]}
 */
function plotEvaluation({ frames, scores, seats }, ply, show) {
  if (scores.length === 0) return [];
  const left = 42;
  const width = 274;
  const half = 44;
  /** @type {(ply: number) => number} */
  const x = (ply) => left + (width * Math.max(0, ply)) / frames.length;
  // The scale is compressed, so that a small edge and a mate both show.
  /** @type {(score: number) => number} */
  const y = (score) => 6 + half - (half * score) / (Math.abs(score) + 300);
  const svg = shape("svg", { viewBox: "0 0 320 100", role: "img", "aria-label": "Evaluation" });
  for (const level of [-1000, -200, 0, 200, 1000]) {
    const d = `M${left} ${y(level)}h${width}`;
    svg.append(shape("path", { class: level ? "level" : "level zero", d }));
    svg.append(shape("text", { x: left - 4, y: y(level) }, signed(level)));
  }
  const caption = textElement("figcaption", `Evaluation for ${seats[0]}, as reported by `);
  seats.forEach((name, seat) => {
    const points = scores.flatMap((score, at) =>
      score !== null && frames[at]?.[1] === seat
        ? [`${x(at + 1)},${y(pointsForFirst(score, seat))}`]
        : [],
    );
    if (points.length === 0) return;
    svg.append(
      shape("polyline", { class: `seat-${seat}`, points: [points[0], ...points].join(" ") }),
    );
    caption.append(Object.assign(textElement("span", name), { className: `seat-${seat}` }));
  });
  svg.append(shape("path", { class: "now", d: `M${x(ply)} 2v96` }));
  svg.addEventListener("click", (event) => {
    const box = svg.getBoundingClientRect();
    const along = (((event.clientX - box.left) / box.width) * 320 - left) / width;
    show(Math.max(0, Math.round(along * frames.length)));
  });
  return [svg, caption];
}

/**
 * A button for each move of a game, the opening's first.
 * @param {Game} game
 * @param {(ply: number) => void} show
 */
function moveButtons({ opening, frames, faults }, show) {
  return [...opening, ...frames].map(([move], at) => {
    const ply = at + 1 - opening.length;
    const button = textElement("button", faults[ply] ? `${move} ?` : move);
    button.prepend(textElement("small", ply > 0 ? `${ply}` : "book"));
    button.classList.toggle("fault", !!faults[ply]);
    button.tabIndex = -1;
    button.addEventListener("click", () => show(ply));
    return button;
  });
}

function startViewer() {
  const [viewer, board, moves] = ["viewer", "board", "moves"].map((id) => byId(id, HTMLElement));
  const choice = byId("choice", HTMLSelectElement);
  const slider = byId("ply", HTMLInputElement);
  /** @type {Game[]} */
  const games = [...document.querySelectorAll("script.game")].map((data) =>
    JSON.parse(data.textContent ?? ""),
  );
  // What is shown is kept here, and not read from the controls, which a browser may set by itself.
  let game = games[0];
  let place = 0;
  let timer = 0;

  /** @type {(ply: number) => boolean} */
  const isCompared = (ply) => !!game.comparisons?.some((comparison) => comparison.ply === ply);
  /** Lets Back and a reload return to this game and place. */
  const remember = () => history.replaceState({ game: game.number, place }, "");

  /** @param {number} wanted */
  function show(wanted) {
    place = Math.max(-game.opening.length, Math.min(wanted, game.frames.length));
    const ply = Math.ceil(place);
    choice.selectedIndex = games.indexOf(game);
    slider.valueAsNumber = ply;
    board.replaceChildren(...drawingsAt(game, place));
    byId("arrow-key", HTMLElement).replaceChildren(...arrowKeyAt(game, place));
    byId("status", HTMLElement).textContent = statusAt(game, place);
    byId("evaluation", HTMLElement).replaceChildren(...plotEvaluation(game, ply, showMove));

    const buttons = [...moves.querySelectorAll("button")];
    const current = buttons[game.opening.length + ply - 1];
    for (const button of buttons) button.setAttribute("aria-current", `${button === current}`);
    moves.scrollTop = (current?.offsetTop ?? 0) - moves.clientHeight / 2;
    // Browsers limit how often the history may change.
    clearTimeout(timer);
    timer = setTimeout(remember, 350);
  }

  /** @type {(ply: number) => void} Shows a move, beside a better one if there is one. */
  const showMove = (ply) => show(isCompared(ply) ? ply - 0.5 : ply);

  /** @param {number} by 1 or -1 for the next place, and an infinity for the last or the first. */
  function step(by) {
    const halfway = place + by / 2;
    const stopsHalfway = !Number.isInteger(place) || isCompared(halfway + 0.5);
    show(stopsHalfway ? halfway : place + by);
  }

  /** @param {number} number The game's, as in games.csv. */
  function open(number) {
    game = games.find((other) => other.number === number) ?? game;
    const seated = game.seats.flatMap((seat, at) => [
      textElement("dt", seat),
      textElement("dd", game.names[at]),
    ]);
    byId("seated", HTMLElement).replaceChildren(...seated);
    moves.replaceChildren(...moveButtons(game, showMove));
    slider.min = `${-game.opening.length}`;
    slider.max = `${game.frames.length}`;
    show(0);
  }

  /** @type {[string, string, number][]} Each button, its key, and how far it goes. */
  const jumps = [
    ["to-start", "Home", -Infinity],
    ["back", "ArrowLeft", -1],
    ["forward", "ArrowRight", 1],
    ["to-end", "End", Infinity],
  ];
  for (const [id, , by] of jumps) byId(id, HTMLElement).addEventListener("click", () => step(by));
  document.addEventListener("keydown", (event) => {
    const by = jumps.find(([, key]) => key === event.key)?.[2];
    if (!by || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    // Outside the viewer, Home and End still scroll the page, and arrows a table that has the focus.
    const isInside = viewer.contains(document.activeElement);
    if (!isInside && (Math.abs(by) > 1 || document.activeElement !== document.body)) return;
    event.preventDefault();
    step(by);
  });
  slider.addEventListener("input", () => show(slider.valueAsNumber));
  choice.addEventListener("change", () => {
    open(games[choice.selectedIndex].number);
    remember();
  });
  for (const link of document.querySelectorAll("a[data-game]")) {
    // A phone has no room for the section's heading above the board and its status.
    link.setAttribute("href", "#viewer");
    link.addEventListener("click", () => {
      open(Number(link.getAttribute("data-game")));
      showMove(Number(link.getAttribute("data-ply")));
    });
  }

  viewer.hidden = false;
  const remembered = history.state;
  open(remembered?.game);
  if (remembered?.game === game.number) show(remembered.place);
}

if (document.getElementById("viewer")) startViewer();
