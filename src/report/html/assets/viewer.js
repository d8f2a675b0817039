// Steps through the sample games.

/**
 * A move, its seat, the length of the picture after it, and the runs of cells that it changed.
 * @typedef {[string, number, number, [number, string][]]} Frame
 * @typedef {object} Game
 * @property {number} number As in games.csv.
 * @property {Board} board
 * @property {string[]} seats What the game calls its seats.
 * @property {string[]} names The players, by seat.
 * @property {string} result
 * @property {string} start The cells of the opening.
 * @property {Frame[]} frames
 * @property {([number, string] | null)[]} scores What each mover said: a number, and its text.
 */

/**
 * @param {Game} game
 * @param {number} ply
 * @returns {Picture}
 */
function pictureAt(game, ply) {
  const cells = [...game.start];
  /** @type {number[]} */
  let changed = [];
  for (const [, , length, runs] of game.frames.slice(0, ply)) {
    cells.length = length;
    changed = [];
    for (const [start, run] of runs) {
      [...run].forEach((cell, along) => {
        cells[start + along] = cell;
        changed.push(start + along);
      });
    }
  }
  return { cells, changed };
}

/**
 * @param {Game} game
 * @param {number} ply
 */
function statusAt({ frames, seats, result, scores }, ply) {
  const [last, score] = [frames[ply - 1], scores[ply - 1]];
  const move = last
    ? `Ply ${ply} of ${frames.length}: ${seats[last[1]]} plays ${last[0]}${score ? ` (${score[1]})` : ""}.`
    : "The opening.";
  return ply === frames.length ? `${move} Result: ${result}.` : move;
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
  const [left, width, half] = [30, 286, 44];
  /** @type {(ply: number) => number} */
  const x = (ply) => left + (width * ply) / frames.length;
  // The scale is compressed, so that a small edge and a mate both show.
  /** @type {(score: number) => number} */
  const y = (score) => 6 + half - (half * score) / (Math.abs(score) + 300);
  const svg = shape("svg", { viewBox: "0 0 320 100", role: "img", "aria-label": "Evaluation" });
  for (const pawns of [-10, -2, 0, 2, 10]) {
    const d = `M${left} ${y(pawns * 100)}h${width}`;
    svg.append(shape("path", { class: pawns ? "level" : "level zero", d }));
    svg.append(
      shape("text", { x: left - 4, y: y(pawns * 100) }, `${pawns > 0 ? "+" : ""}${pawns}`),
    );
  }
  const caption = textElement("figcaption", `Evaluation for ${seats[0]}, as reported by `);
  seats.forEach((name, seat) => {
    const points = scores.flatMap((score, at) =>
      score && frames[at]?.[1] === seat ? [`${x(at + 1)},${y(seat ? -score[0] : score[0])}`] : [],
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
    show(Math.round(along * frames.length));
  });
  return [svg, caption];
}

function startViewer() {
  const [viewer, board, moves] = ["viewer", "board", "moves"].map((id) => byId(id, HTMLElement));
  const choice = byId("choice", HTMLSelectElement);
  const slider = byId("ply", HTMLInputElement);
  /** @type {Game[]} */
  const games = [...document.querySelectorAll("script.game")].map((data) =>
    JSON.parse(data.textContent ?? ""),
  );

  /** @param {number} wanted */
  function show(wanted) {
    const game = games[choice.selectedIndex];
    const ply = Math.max(0, Math.min(wanted, game.frames.length));
    slider.valueAsNumber = ply;
    board.replaceChildren(...drawBoard(game.board, pictureAt(game, ply), game.names));
    byId("status", HTMLElement).textContent = statusAt(game, ply);
    byId("evaluation", HTMLElement).replaceChildren(...plotEvaluation(game, ply, show));
    const buttons = [...moves.querySelectorAll("button")];
    for (const [at, button] of buttons.entries())
      button.setAttribute("aria-current", `${at + 1 === ply}`);
    moves.scrollTop = (buttons[ply - 1]?.offsetTop ?? 0) - moves.clientHeight / 2;
  }

  function open() {
    const { frames, seats, names } = games[choice.selectedIndex];
    const seated = seats.flatMap((seat, at) => [
      textElement("dt", seat),
      textElement("dd", names[at]),
    ]);
    byId("seated", HTMLElement).replaceChildren(...seated);
    const buttons = frames.map(([move], at) => {
      const button = textElement("button", move);
      button.prepend(textElement("small", `${at + 1}`));
      button.tabIndex = -1;
      button.addEventListener("click", () => show(at + 1));
      return button;
    });
    moves.replaceChildren(...buttons);
    slider.max = `${frames.length}`;
    show(0);
  }

  /** @type {[string, string, number][]} Each button, its key, and how far it goes. */
  const jumps = [
    ["to-start", "Home", -Infinity],
    ["back", "ArrowLeft", -1],
    ["forward", "ArrowRight", 1],
    ["to-end", "End", Infinity],
  ];
  for (const [id, , by] of jumps) {
    byId(id, HTMLElement).addEventListener("click", () => show(slider.valueAsNumber + by));
  }
  document.addEventListener("keydown", (event) => {
    const by = jumps.find(([, key]) => key === event.key)?.[2];
    if (!by || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    // Outside the viewer, Home and End still scroll the page, and arrows a table that has the focus.
    const isInside = viewer.contains(document.activeElement);
    if (!isInside && (Math.abs(by) > 1 || document.activeElement !== document.body)) return;
    event.preventDefault();
    show(slider.valueAsNumber + by);
  });
  slider.addEventListener("input", () => show(slider.valueAsNumber));
  choice.addEventListener("change", open);
  for (const link of document.querySelectorAll("a[data-game]")) {
    link.addEventListener("click", () => {
      const number = Number(link.getAttribute("data-game"));
      choice.selectedIndex = games.findIndex((game) => game.number === number);
      open();
      show(Number(link.getAttribute("data-ply")));
    });
  }
  viewer.hidden = false;
  open();
}

if (document.getElementById("viewer")) startViewer();
