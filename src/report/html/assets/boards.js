// Draws the board positions that src/arena/frames.rs encodes, without any game rules.
// A cell is 100 units wide.

/**
 * @typedef {{kind: "chess" | "xiangqi" | "text"} | {kind: "gomoku" | "go", size: number}
 *   | {kind: "battleship", width: number, height: number, ships: number[][]}} Board
 * @typedef {{cells: string[], changed: number[], flipped?: boolean}} Picture
 * @typedef {(tag: string, attributes: Record<string, string | number>, text?: string) => void} Pen
 */

/**
 * Where the cells of each drawn grid are, and what they are called.
 * @type {WeakMap<Element, {width: number, height: number, name: (cell: number) => string,
 *   corner: (cell: number) => {x: number, y: number}}>}
 */
const layouts = new WeakMap();

const ALPHABET = "abcdefghijklmnopqrstuvwxyz";

/**
 * An empty grid with its coordinates.
 * @param {number} width
 * @param {number} height
 * @param {(row: number) => number} rank The number of a row, given its place from the top.
 * @param {{title?: string, flipped?: boolean, columns?: string}} [options]
 */
function grid(width, height, rank, { title = "", flipped = false, columns = ALPHABET } = {}) {
  const size = Math.max(width, height) * (title ? 4.8 : 3.1);
  const [margin, top] = [size * 1.7, title ? size * 2 : 0];
  const viewBox = [-margin, -top, width * 100 + margin, height * 100 + margin + top].join(" ");
  const svg = shape("svg", {
    class: "drawing",
    viewBox,
    role: "img",
    "aria-label": title || "The board",
  });
  /** @type {Pen} */
  const draw = (tag, attributes, text) => svg.append(shape(tag, attributes, text));
  /** @type {(x: number, y: number, text: string) => void} */
  const label = (x, y, text) =>
    draw("text", { class: "coordinate", "font-size": size, x, y }, text);
  /** @type {(cell: number) => {x: number, y: number}} */
  const corner = (cell) => {
    const place = flipped ? width * height - 1 - cell : cell;
    return { x: (place % width) * 100, y: Math.floor(place / width) * 100 };
  };
  /** @type {(cell: number) => string} */
  const name = (cell) => `${columns[cell % width]}${rank(Math.floor(cell / width))}`;
  layouts.set(svg, { width, height, name, corner });
  for (let column = 0; column < width; column++) {
    label(corner(column).x + 50, height * 100 + margin / 2, name(column)[0]);
  }
  for (let row = 0; row < height; row++)
    label(-margin / 2, corner(row * width).y + 50, `${rank(row)}`);
  label(width * 50, -top / 2, title);
  /** @type {(cell: number) => {cx: number, cy: number}} */
  const centre = (cell) => ({ cx: corner(cell).x + 50, cy: corner(cell).y + 50 });
  /** @type {(cell: number) => void} */
  const frame = (cell) => {
    const { x, y } = corner(cell);
    draw("rect", { class: "changed", x: x + 2, y: y + 2, width: 96, height: 96, rx: 10 });
  };
  /** @type {(name: string, lines: string) => void} */
  const ground = (name, lines) => {
    draw("rect", { class: name, width: width * 100, height: height * 100, rx: 12 });
    draw("path", { class: "lines", d: lines });
  };
  return { svg, draw, corner, centre, frame, ground };
}

/** @type {(count: number, line: (at: number) => string) => string} */
const repeated = (count, line) => Array.from({ length: count }, (_, at) => line(at * 100)).join("");

/** @param {Picture} picture */
function chess({ cells, changed, flipped }) {
  const { svg, draw, corner, frame } = grid(8, 8, (row) => 8 - row, { flipped });
  cells.forEach((letter, cell) => {
    const shade = (cell + (cell >> 3)) % 2 ? "dark-square" : "light-square";
    draw("rect", { class: shade, ...corner(cell), width: 100, height: 100 });
    if (changed.includes(cell)) frame(cell);
    if (letter === ".") return;
    const side = letter < "a" ? "white-piece" : "black-piece";
    draw("use", { class: side, href: `#chess-${letter.toLowerCase()}`, ...corner(cell) });
  });
  return [svg];
}

/** @param {Picture} picture */
function xiangqi({ cells, changed, flipped }) {
  const { svg, draw, corner, centre, frame, ground } = grid(9, 10, (row) => 9 - row, { flipped });
  const ranks = repeated(10, (y) => `M50 ${y + 50}h800`);
  const files = repeated(9, (x) => `M${x + 50} 50v400m0 100v400`);
  const palaces = "M350 50l200 200m0-200L350 250M350 750l200 200m0-200L350 950";
  ground("wood", `${ranks}${files}M50 450v100M850 450v100${palaces}`);
  changed.forEach(frame);
  cells.forEach((letter, cell) => {
    if (letter === ".") return;
    draw("circle", { class: letter < "a" ? "red-disc" : "black-disc", ...centre(cell), r: 43 });
    // The two sides share the characters of the chariot, the horse and the cannon.
    const character = "RNC".includes(letter) ? letter.toLowerCase() : letter;
    const { x, y } = corner(cell);
    const transform = `translate(${x + 22} ${y + 22}) scale(0.56)`;
    draw("use", { href: `#xiangqi-${character}`, transform });
  });
  return [svg];
}

/**
 * @param {Picture} picture
 * @param {{kind: string, size: number}} board
 */
function stones({ cells, changed }, { kind, size }) {
  const columns = kind === "go" ? ALPHABET.replace("i", "") : ALPHABET;
  const { svg, draw, centre, frame, ground } = grid(size, size, (row) => size - row, { columns });
  const length = (size - 1) * 100;
  ground(
    "wood",
    repeated(size, (at) => `M50 ${at + 50}h${length}M${at + 50} 50v${length}`),
  );
  if (size % 2) draw("circle", { class: "star", cx: size * 50, cy: size * 50, r: 12 });
  changed.forEach(frame);
  cells.forEach((stone, cell) => {
    if (stone === ".") return;
    draw("circle", {
      class: stone === "b" ? "black-piece" : "white-piece",
      ...centre(cell),
      r: 43,
    });
  });
  return [svg];
}

/**
 * @param {Picture} picture
 * @param {{width: number, height: number, ships: number[][]}} board
 * @param {string[]} names
 */
function battleship({ cells, changed }, { width, height, ships }, names) {
  return names.map((name, seat) => {
    const title = `${[...name].slice(0, 24).join("")}'s fleet`;
    const { svg, draw, centre, frame, ground } = grid(width, height, (row) => row + 1, { title });
    const rows = repeated(height - 1, (y) => `M0 ${y + 100}h${width * 100}`);
    ground("sea", rows + repeated(width - 1, (x) => `M${x + 100} 0v${height * 100}`));
    const first = seat * width * height;
    /** @type {(cell: number) => boolean} */
    const isHere = (cell) => cell >= first && cell < first + width * height;
    for (const ship of ships.filter((ship) => isHere(ship[0]))) {
      const [bow, stern] = [ship[0], ship[ship.length - 1]].map((cell) => centre(cell - first));
      const d = `M${bow.cx} ${bow.cy}L${stern.cx} ${stern.cy}`;
      draw("path", { class: cells[ship[0]] === "#" ? "sunk" : "ship", d });
    }
    for (const cell of changed.filter(isHere)) frame(cell - first);
    cells.slice(first, first + width * height).forEach((sign, cell) => {
      const { cx, cy } = centre(cell);
      const cross = `M${cx - 18} ${cy - 18}l36 36m0-36l-36 36`;
      if (sign === "o") draw("circle", { class: "miss", cx, cy, r: 12 });
      else if (sign !== ".") draw("path", { class: sign === "x" ? "hit" : "wreck", d: cross });
    });
    return svg;
  });
}

/** @param {Picture} picture */
function diagram({ cells, changed }) {
  const [text, marked] = [document.createElement("pre"), new Set(changed)];
  cells.forEach((letter, at) => {
    const holder = marked.has(at) ? text.appendChild(document.createElement("mark")) : text;
    holder.append(letter);
  });
  return [text];
}

/**
 * @param {Board} board
 * @param {Picture} picture
 * @param {string[]} names The players, by seat.
 * @returns {Element[]}
 */
// biome-ignore lint/correctness/noUnusedVariables: another file follows this in the same script.
function drawBoard(board, picture, names) {
  if ("size" in board) return stones(picture, board);
  if (board.kind === "battleship") return battleship(picture, board, names);
  return { chess, xiangqi, text: diagram }[board.kind](picture);
}
