// Makes a drawn board's squares clickable, and reachable by the arrow keys.

/**
 * @typedef {object} Marks The names of the squares that are shown in each way.
 * @property {string[]} active Those that a click does something on.
 * @property {string[]} targets Where the selected piece may go.
 * @property {string[]} hinted
 * @property {string | null} selected
 * @property {boolean} isPlacing Whether a move is one square, so that an empty one that is not active is forbidden.
 */

/** The square that the Tab key leads to. */
let focusedSquare = "";

/**
 * @param {Element} svg
 * @param {(cell: number) => string} contents What is on a cell, in words. Empty for nothing.
 * @param {Marks} marks
 * @param {(square: string) => void} choose
 */
// biome-ignore lint/correctness/noUnusedVariables: play.js follows this in the same script.
function addSquares(svg, contents, marks, choose) {
  const layout = layouts.get(svg);
  if (!layout) return;
  svg.setAttribute("role", "group");
  const squares = Array.from({ length: layout.width * layout.height }, (_, cell) => {
    const [name, { x, y }] = [layout.name(cell), layout.corner(cell)];
    const label = `${name} ${contents(cell)}`.trim();
    const area = { x, y, width: 100, height: 100, role: "button", "aria-label": label };
    const square = shape("rect", { class: "square", id: `at-${name}`, tabindex: -1, ...area });
    square.classList.toggle("active", marks.active.includes(name));
    square.classList.toggle("hinted", marks.hinted.includes(name));
    square.classList.toggle("selected", marks.selected === name);
    square.addEventListener("click", () => {
      focusedSquare = name;
      choose(name);
    });
    if (marks.targets.includes(name)) {
      const [kind, r] = contents(cell) ? ["capture", 45] : ["target", 15];
      svg.append(shape("circle", { class: kind, cx: x + 50, cy: y + 50, r }));
    } else if (marks.isPlacing && !contents(cell) && !marks.active.includes(name)) {
      svg.append(shape("path", { class: "barred", d: `M${x + 35} ${y + 35}l30 30m0-30l-30 30` }));
    }
    return { square, name, x, y };
  });
  /** @type {Record<string, number[] | undefined>} */
  const steps = {
    ArrowLeft: [-100, 0],
    ArrowRight: [100, 0],
    ArrowUp: [0, -100],
    ArrowDown: [0, 100],
  };
  for (const { square, name, x, y } of squares) {
    square.addEventListener("keydown", (event) => {
      const step = steps[event.key];
      const next = step && squares.find((it) => it.x === x + step[0] && it.y === y + step[1]);
      if (!step && event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      focusedSquare = next ? next.name : name;
      if (!step) return choose(name);
      square.setAttribute("tabindex", "-1");
      (next?.square ?? square).setAttribute("tabindex", "0");
      next?.square.focus();
    });
    svg.append(square);
  }
  const first = marks.active[marks.active.length >> 1];
  const entry = [focusedSquare, first].map((name) => squares.find((it) => it.name === name));
  (entry[0] ?? entry[1] ?? squares[0]).square.setAttribute("tabindex", "0");
}
