// Draws the scenes of src/game_api/scene.rs, without any game rules. A cell is 100 units wide.
// biome-ignore-all lint/correctness/noUnusedVariables: other files follow this in the same script.

/**
 * @typedef {object} Piece As in src/game_api/grid.rs.
 * @property {string} name
 * @property {string} shape
 * @property {string} [colour]
 * @property {number} [seat]
 * @property {string} [text]
 * @property {string} [note]
 * @property {boolean} [promoted]
 * @typedef {{kind: "grid", columns: string[], rows: string[], style: string,
 *   pieces: Record<string, Piece>, has_hands: boolean, flips: boolean, seats: string[] | null}} Grid
 * @typedef {{kind: "chess" | "xiangqi" | "text"} | {kind: "gomoku" | "go", size: number}
 *   | {kind: "battleship", width: number, height: number, ships: number[][]} | Grid} Board
 * @typedef {{move: string, text: string, hand: string | null, squares: number[], also: number[],
 *   choice: string}} ShownMove
 * @typedef {{dead: number[], territories: number[][], points: number[], compensation: number}} ShownCount
 * @typedef {{move: {squares: number[], hand?: string | null}, seat?: number, tone: "bad" | "good"}} Arrow
 */

/**
 * @typedef {object} Picture
 * @property {string[]} cells
 * @property {number[]} changed The cells to mark as those of the last move.
 * @property {boolean} [flipped] Whether the second seat is at the bottom.
 * @property {string[]} [hands]
 * @property {number[]} [checked]
 * @property {string} [caption]
 * @property {ShownCount | null} [count]
 * @property {Arrow[]} [arrows]
 */

/**
 * @typedef {object} Spot A square, or the place of one kind of piece in a hand.
 * @property {number | null} cell
 * @property {string | null} hand The piece's character, if this is a place in a hand.
 * @property {number | null} seat Whose hand it is.
 * @property {string} name
 * @property {string} contents What stands on it, in words. Empty for nothing.
 * @property {number} x
 * @property {number} y
 * @property {Element | null} man The drawing of what stands on it.
 */

/**
 * @typedef {(tag: string, attributes: Record<string, string | number>, text?: string) => Element} Pen
 * @typedef {object} Surface A drawing with its coordinates, and nothing else on it yet.
 * @property {Element} svg
 * @property {Pen} draw
 * @property {Spot[]} spots Its squares in order, and then any places in hands.
 * @property {number} width In cells.
 * @property {number} height
 * @property {number} margin The room for the coordinates, on the left and below.
 */

/** @type {WeakMap<Element, Spot[]>} */
const spotsByDrawing = new WeakMap();

const ALPHABET = [..."abcdefghijklmnopqrstuvwxyz"];

/** @type {Record<string, string>} The chess pieces, by their letters. */
const CHESSMEN = { k: "king", q: "queen", r: "rook", b: "bishop", n: "knight", p: "pawn" };

/** @type {Record<string, string[]>} By its letter, a piece of xiangqi's name and its two characters. */
const XIANGQI_MEN = {
  k: ["general", "帥", "將"],
  a: ["advisor", "仕", "士"],
  b: ["elephant", "相", "象"],
  n: ["horse", "馬", "馬"],
  r: ["chariot", "車", "車"],
  c: ["cannon", "炮", "炮"],
  p: ["soldier", "兵", "卒"],
};

/** The gap between a hand and the board or its coordinates. */
const HAND_GAP = 14;

/** @type {(parent: Element) => Pen} */
const penOn = (parent) => (tag, attributes, text) =>
  parent.appendChild(shape(tag, attributes, text));

/** @type {(count: number, line: (at: number) => string) => string} */
const repeated = (count, line) => Array.from({ length: count }, (_, at) => line(at * 100)).join("");

/** @type {(count: number, first: number, step: number) => string[]} */
const numbered = (count, first, step) =>
  Array.from({ length: count }, (_, at) => `${first + step * at}`);

/** @type {(spot: Spot) => {cx: number, cy: number}} */
const centreOf = ({ x, y }) => ({ cx: x + 50, cy: y + 50 });

/**
 * @param {string[]} columns The labels, from the left.
 * @param {string[]} rows The labels, from the top.
 * @param {{title?: string, flipped?: boolean, firstCell?: number, isLabelled?: boolean,
 *   above?: number, below?: number}} options `above` and `below` are room for the hands.
 * @returns {Surface}
 */
function surface(columns, rows, options) {
  const { title = "", flipped, firstCell = 0, isLabelled = true, above = 0, below = 0 } = options;
  const width = columns.length;
  const height = rows.length;
  const fontSize = Math.max(width, height + (above + below) / 100) * (title ? 4.8 : 3.1);
  const margin = isLabelled ? fontSize * 1.7 : 0;
  const top = title ? fontSize * 2 : above;
  const viewBox = [-margin, -top, width * 100 + margin, top + height * 100 + margin + below];
  const svg = shape("svg", {
    class: "drawing",
    viewBox: viewBox.join(" "),
    role: "img",
    "aria-label": title || "The board",
  });
  const draw = penOn(svg);

  /** @type {Spot[]} */
  const spots = Array.from({ length: width * height }, (_, at) => {
    const place = flipped ? width * height - 1 - at : at;
    const name = columns[at % width] + rows[Math.floor(at / width)];
    const corner = { x: (place % width) * 100, y: Math.floor(place / width) * 100 };
    return {
      cell: firstCell + at,
      hand: null,
      seat: null,
      name,
      contents: "",
      man: null,
      ...corner,
    };
  });
  spotsByDrawing.set(svg, spots);

  /** @type {(x: number, y: number, text: string) => void} */
  const label = (x, y, text) =>
    draw("text", { class: "coordinate", "font-size": fontSize, x, y }, text);
  if (isLabelled) {
    for (const [at, text] of columns.entries()) {
      label(spots[at].x + 50, height * 100 + margin / 2, text);
    }
    for (const [at, text] of rows.entries()) label(-margin / 2, spots[at * width].y + 50, text);
  }
  if (title) label(width * 50, -top / 2, title);
  return { svg, draw, spots, width, height, margin };
}

/**
 * Paints the board under the pieces.
 * @param {Surface} on
 * @param {string} style A style of a referee's grid, or `sea`.
 * @param {string} [lines] A path, in place of the style's own lines.
 */
function paintGround({ draw, spots, width, height }, style, lines) {
  if (style === "checkered") {
    spots.forEach(({ x, y }, at) => {
      // The bottom left square is dark.
      const isDark = ((at % width) + height - Math.floor(at / width)) % 2 === 1;
      draw("rect", {
        class: isDark ? "dark-square" : "light-square",
        x,
        y,
        width: 100,
        height: 100,
      });
    });
    return;
  }
  const material = { holes: "rack", plain: "felt", sea: "sea" }[style] ?? "wood";
  draw("rect", { class: material, width: width * 100, height: height * 100, rx: 12 });
  if (style === "holes") {
    for (const spot of spots) draw("circle", { class: "hole", ...centreOf(spot), r: 41 });
  } else if (style === "points") {
    const across = repeated(height, (y) => `M50 ${y + 50}h${(width - 1) * 100}`);
    const down = repeated(width, (x) => `M${x + 50} 50v${(height - 1) * 100}`);
    draw("path", { class: "lines", d: lines ?? across + down });
  } else if (style !== "plain") {
    const across = repeated(height - 1, (y) => `M0 ${y + 100}h${width * 100}`);
    const down = repeated(width - 1, (x) => `M${x + 100} 0v${height * 100}`);
    draw("path", { class: "lines", d: across + down });
  }
}

/**
 * Marks the squares of the last move, and those of the pieces in check.
 * @param {Surface} on
 * @param {Picture} picture
 */
function markSquares({ draw, spots }, { changed, checked = [] }) {
  for (const { cell, x, y } of spots) {
    const area = { x: x + 2, y: y + 2, width: 96, height: 96, rx: 10 };
    if (cell !== null && changed.includes(cell)) draw("rect", { class: "changed", ...area });
    if (cell !== null && checked.includes(cell)) draw("rect", { class: "checked", ...area });
  }
}

/**
 * Writes on a piece. A character that pieces.html has as strokes needs no font.
 * @param {Pen} draw
 * @param {string} text
 * @param {{y: number, size: number, isTurned?: boolean}} where Its middle and its height.
 */
function inscribe(draw, text, { y, size, isTurned }) {
  const turn = isTurned ? `rotate(180 50 ${y})` : "";
  if (document.getElementById(`strokes-${text}`)) {
    const transform = `${turn} translate(${50 - size / 2} ${y - size / 2}) scale(${size / 100})`;
    draw("use", { class: "strokes", href: `#strokes-${text}`, transform });
  } else if (text) {
    const fontSize = Math.min(size, 90 / [...text].length);
    draw("text", { x: 50, y, "font-size": fontSize, transform: turn }, text);
  }
}

/**
 * Stands a piece on a spot.
 * @param {Surface} on
 * @param {Spot} spot
 * @param {Piece} piece
 * @param {boolean} [flipped]
 */
function stand(on, spot, piece, flipped = false) {
  const { shape: form, text = "", note = "" } = piece;
  const usualColour = form === "wedge" ? "wood" : piece.seat === 1 ? "black" : "white";
  const classes = `man ${piece.colour ?? usualColour}-man${piece.promoted ? " promoted" : ""}`;
  spot.contents = piece.name;
  spot.man = on.draw("g", { class: classes, transform: `translate(${spot.x} ${spot.y})` });
  const draw = penOn(spot.man);

  const letter = Object.keys(CHESSMEN).find((key) => CHESSMEN[key] === form);
  if (letter) {
    draw("use", { class: "body", href: `#chess-${letter}` });
    inscribe(draw, text || note, { y: 66, size: 26 });
    return;
  }
  if (form === "wall") {
    draw("rect", { class: "wall", width: 100, height: 100 });
    return;
  }

  const isTurned = form === "wedge" && (piece.seat === 1) !== flipped;
  if (form === "wedge") {
    const outline = isTurned ? "M50 96L81 85L90 5H10L19 85Z" : "M50 4L81 15L90 95H10L19 15Z";
    draw("path", { class: isTurned ? "body far" : "body", d: outline });
  } else if (form === "tile") {
    draw("rect", { class: "body", x: 10, y: 6, width: 80, height: 88, rx: 10 });
  } else {
    draw("circle", { class: "body", cx: 50, cy: 50, r: 43 });
  }
  // Latin letters stay upright, since they are hard to read upside down.
  const turnsText = isTurned && /[^ -~]/.test(text);
  const y = note ? 43 : 51;
  inscribe(draw, text, { y: isTurned ? 100 - y : y, size: note ? 48 : 56, isTurned: turnsText });
  inscribe(draw, note, { y: isTurned ? 17 : 83, size: 22 });
}

/**
 * Marks the squares, and stands the piece of each cell on its square.
 * @param {Surface} on
 * @param {Picture} picture
 * @param {(symbol: string) => Piece | undefined} pieceOf
 */
function standAll(on, picture, pieceOf) {
  markSquares(on, picture);
  picture.cells.forEach((symbol, cell) => {
    const piece = symbol === "." ? undefined : pieceOf(symbol);
    if (piece && on.spots[cell]) stand(on, on.spots[cell], piece, picture.flipped);
  });
}

/** @param {Picture} picture */
function chess(picture) {
  const on = surface(ALPHABET.slice(0, 8), numbered(8, 8, -1), { flipped: picture.flipped });
  paintGround(on, "checkered");
  standAll(on, picture, (letter) => {
    const colour = letter < "a" ? "white" : "black";
    const kind = CHESSMEN[letter.toLowerCase()];
    return { name: `${colour} ${kind}`, shape: kind, colour };
  });
  return on;
}

/** @param {Picture} picture */
function xiangqi(picture) {
  const on = surface(ALPHABET.slice(0, 9), numbered(10, 9, -1), { flipped: picture.flipped });
  const ranks = repeated(10, (y) => `M50 ${y + 50}h800`);
  const files = repeated(9, (x) => `M${x + 50} 50v400m0 100v400`);
  const palaces = "M350 50l200 200m0-200L350 250M350 750l200 200m0-200L350 950";
  paintGround(on, "points", `${ranks}${files}M50 450v100M850 450v100${palaces}`);
  standAll(on, picture, (letter) => {
    const [kind, red, black] = XIANGQI_MEN[letter.toLowerCase()];
    return letter < "a"
      ? { name: `red ${kind}`, shape: "disc", text: red, promoted: true }
      : { name: `black ${kind}`, shape: "disc", text: black, colour: "black" };
  });
  return on;
}

/**
 * The star points of a board of Go or gomoku, as columns and rows from 0.
 * @param {number} size
 */
function starPoints(size) {
  const edge = size < 12 ? 2 : 3;
  const middle = (size - 1) / 2;
  const lines = size < 9 ? [] : [edge, size - 1 - edge];
  const hasMiddle = size % 2 === 1;
  if (hasMiddle && size > 15) lines.push(middle);
  const points = lines.flatMap((column) => lines.map((row) => [column, row]));
  if (hasMiddle && size <= 15) points.push([middle, middle]);
  return points;
}

/**
 * @param {Picture} picture
 * @param {{kind: string, size: number}} board
 */
function stones(picture, { kind, size }) {
  const letters = ALPHABET.filter((letter) => kind !== "go" || letter !== "i");
  const on = surface(letters.slice(0, size), numbered(size, size, -1), {});
  paintGround(on, "points");
  for (const [column, row] of starPoints(size)) {
    on.draw("circle", { class: "star", cx: column * 100 + 50, cy: row * 100 + 50, r: 11 });
  }
  standAll(on, picture, (stone) => {
    const colour = stone === "b" ? "black" : "white";
    return { name: `${colour} stone`, shape: "disc", colour };
  });
  if (picture.count) markCount(on, picture.count);
  return on;
}

/**
 * Fades the dead stones, and puts a square of its owner's colour on each point of territory.
 * @param {Surface} on
 * @param {ShownCount} count
 */
function markCount({ draw, spots }, { dead, territories }) {
  for (const cell of dead) {
    spots[cell].man?.classList.add("dead");
    spots[cell].contents = `dead ${spots[cell].contents}`;
  }
  ["black", "white"].forEach((colour, seat) => {
    for (const cell of territories[seat]) {
      const area = { x: spots[cell].x + 32, y: spots[cell].y + 32, width: 36, height: 36, rx: 4 };
      draw("rect", { class: `territory ${colour}-man`, ...area });
    }
  });
}

/**
 * @param {Picture} picture
 * @param {{width: number, height: number, ships: number[][]}} board
 * @param {string} owner
 * @param {number} seat The owner's.
 */
function fleet(picture, { width, height, ships }, owner, seat) {
  const firstCell = seat * width * height;
  const title = `${[...owner].slice(0, 24).join("")}'s fleet`;
  const on = surface(ALPHABET.slice(0, width), numbered(height, 1, 1), { title, firstCell });
  paintGround(on, "sea");
  for (const ship of ships) {
    const bow = on.spots[ship[0] - firstCell];
    const stern = on.spots[ship[ship.length - 1] - firstCell];
    if (!bow) continue;
    const d = `M${bow.x + 50} ${bow.y + 50}L${stern.x + 50} ${stern.y + 50}`;
    on.draw("path", { class: picture.cells[ship[0]] === "#" ? "sunk" : "ship", d });
  }
  markSquares(on, picture);

  on.spots.forEach((spot, at) => {
    const sign = picture.cells[firstCell + at];
    const { cx, cy } = centreOf(spot);
    const cross = `M${cx - 18} ${cy - 18}l36 36m0-36l-36 36`;
    spot.contents = { o: "miss", x: "hit", "#": "sunk" }[sign] ?? "";
    if (sign === "o") on.draw("circle", { class: "miss", cx, cy, r: 12 });
    else if (sign !== ".") on.draw("path", { class: sign === "x" ? "hit" : "wreck", d: cross });
  });
  return on;
}

/**
 * The board of an outside referee, with the near seat's hand below it and the other's above.
 * @param {Picture} picture
 * @param {Grid} grid
 */
function refereesGrid(picture, grid) {
  const { flipped, hands = ["", ""] } = picture;
  const near = flipped ? 1 : 0;
  /** @type {(seat: number) => number} */
  const trayHeight = (seat) =>
    100 * Math.max(1, Math.ceil(new Set(hands[seat]).size / grid.columns.length));
  const above = grid.has_hands ? trayHeight(1 - near) + HAND_GAP : 0;
  const below = grid.has_hands ? trayHeight(near) + HAND_GAP : 0;
  const isLabelled = grid.style !== "plain";
  const on = surface(grid.columns, grid.rows, { flipped, above, below, isLabelled });
  paintGround(on, grid.style);
  standAll(on, picture, (symbol) => grid.pieces[symbol]);
  if (!grid.has_hands) return on;

  for (const seat of [0, 1]) {
    const y = seat === near ? on.height * 100 + on.margin + HAND_GAP : -above;
    on.draw("rect", { class: "tray", y, width: on.width * 100, height: trayHeight(seat), rx: 12 });
    fillHand(on, grid, picture, seat, y);
  }
  return on;
}

/**
 * Stands one piece of each kind in a seat's hand, with their number if there are several.
 * @param {Surface} on
 * @param {Grid} grid
 * @param {Picture} picture
 * @param {number} seat
 * @param {number} top Where the hand's first row is.
 */
function fillHand(on, grid, { hands = [], flipped }, seat, top) {
  const held = [...(hands[seat] ?? "")];
  [...new Set(held)].forEach((hand, at) => {
    const piece = grid.pieces[hand];
    if (!piece) return;
    const x = (at % on.width) * 100;
    const y = top + Math.floor(at / on.width) * 100;
    const name = `${piece.name} in hand`;
    const spot = { cell: null, hand, seat, name, contents: "", x, y, man: null };
    on.spots.push(spot);
    stand(on, spot, piece, flipped);

    const count = held.filter((symbol) => symbol === hand).length;
    if (count === 1) return;
    spot.contents = `${piece.name}, ${count} of them`;
    const draw = penOn(on.draw("g", { class: "tally" }));
    draw("circle", { cx: x + 80, cy: y + 21, r: 19 });
    draw("text", { x: x + 80, y: y + 21, "font-size": count > 9 ? 22 : 30 }, `${count}`);
  });
}

/**
 * Draws a move as an arrow through its squares, or as a ring if it has only one.
 * @param {Surface} on
 * @param {Arrow} arrow
 */
function drawArrow(on, { move, seat, tone }) {
  const isHeld = (/** @type {Spot} */ spot) =>
    spot.hand !== null && spot.hand === move.hand && (seat === undefined || spot.seat === seat);
  const squares = move.squares.flatMap((cell) => on.spots.filter((spot) => spot.cell === cell));
  const path = [...on.spots.filter(isHeld).slice(0, 1), ...squares].map(centreOf);
  if (squares.length === 0) return;

  const draw = penOn(on.draw("g", { class: `arrow ${tone}-move` }));
  const tip = path[path.length - 1];
  const before = path[path.length - 2] ?? tip;
  const length = Math.hypot(tip.cx - before.cx, tip.cy - before.cy);
  if (length === 0) {
    draw("circle", { ...tip, r: 38 });
    if (tone === "bad") draw("path", { d: `M${tip.cx - 14} ${tip.cy - 14}l28 28m0-28l-28 28` });
    return;
  }
  // The shaft ends at the base of the head.
  const along = { x: (tip.cx - before.cx) / length, y: (tip.cy - before.cy) / length };
  const base = { cx: tip.cx - 44 * along.x, cy: tip.cy - 44 * along.y };
  const shaft = [...path.slice(0, -1), base].map(({ cx, cy }) => `${cx},${cy}`);
  draw("polyline", { points: shaft.join(" ") });
  const barbs = [26, -26].map((side) => `${base.cx + side * along.y},${base.cy - side * along.x}`);
  draw("polygon", { points: `${tip.cx},${tip.cy} ${barbs.join(" ")}` });
}

/** @param {Picture} picture */
function diagram({ cells, changed }) {
  const text = document.createElement("pre");
  const marked = new Set(changed);
  cells.forEach((letter, at) => {
    const holder = marked.has(at) ? text.appendChild(document.createElement("mark")) : text;
    holder.append(letter);
  });
  return text;
}

/**
 * @param {Board} board Of any kind but text.
 * @param {Picture} picture
 * @param {string[]} names
 * @returns {Surface[]}
 */
function surfacesOf(board, picture, names) {
  if ("size" in board) return [stones(picture, board)];
  if (board.kind === "grid") return [refereesGrid(picture, board)];
  if (board.kind === "battleship") {
    return names.map((name, seat) => fleet(picture, board, name, seat));
  }
  return [board.kind === "chess" ? chess(picture) : xiangqi(picture)];
}

/**
 * The drawings of a position, or its text, and then any caption.
 * @param {Board} board
 * @param {Picture} picture
 * @param {string[]} names The players, by seat.
 * @returns {Element[]}
 */
function drawBoard(board, picture, names) {
  const caption = picture.caption ? [textElement("p", picture.caption)] : [];
  caption[0]?.classList.add("caption");
  if (board.kind === "text") return [diagram(picture), ...caption];

  const surfaces = surfacesOf(board, picture, names);
  for (const on of surfaces) {
    for (const arrow of picture.arrows ?? []) drawArrow(on, arrow);
  }
  return [...surfaces.map((on) => on.svg), ...caption];
}

/** @type {(drawing: Element) => Spot[]} The squares of a drawing, and the places in its hands. */
const spotsOf = (drawing) => spotsByDrawing.get(drawing) ?? [];

/** @type {(board: Board) => boolean} Whether the second seat sees the board from its own side. */
const isFlippable = (board) =>
  board.kind === "grid" ? board.flips : board.kind === "chess" || board.kind === "xiangqi";

/**
 * @param {ShownCount} count
 * @param {string[]} seats What the game calls its seats.
 */
function countInWords({ points: [first, second], compensation }, seats) {
  const komi = compensation ? ` with ${compensation} of komi` : "";
  const lead = Math.abs(first - second);
  const result = lead ? `${seats[first > second ? 0 : 1]} wins by ${lead}` : "a draw";
  return `${seats[0]} ${first}, ${seats[1]} ${second}${komi}: ${result}`;
}
