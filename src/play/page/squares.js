// Lets a drawn board's squares be clicked, dragged from, and reached by the arrow keys.
// biome-ignore-all lint/correctness/noUnusedVariables: other files follow this in the same script.

/**
 * @typedef {object} SquareMarks The spots that are shown in each way.
 * @property {Spot[]} active Those on which a click begins or continues a move.
 * @property {Spot[]} selected
 * @property {Spot[]} targets Where the selected piece may go.
 * @property {Spot[]} hinted
 * @property {Spot[]} barred Empty points on which no stone may be put.
 *
 * @typedef {object} SquareHandlers
 * @property {(spot: Spot, isPointer: boolean) => void} choose
 * @property {(spot: Spot) => boolean} lift Begins to drag a piece, if it may be moved.
 * @property {(spot: Spot | undefined) => void} drop
 */

/** A pointer drags once it has moved this many pixels. */
const DRAG_DISTANCE = 8;

/** The side of a square, in pixels, on a board that is magnified for a finger. */
const MAGNIFIED_SQUARE = 46;

/** @type {Record<string, number[] | undefined>} */
const ARROW_STEPS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** The id of the square that the Tab key leads to. It outlasts the drawing. */
let entrySquareId = "";

/** A transparent square over each of a drawing's spots. */
class Squares {
  /**
   * @param {SVGSVGElement} svg
   * @param {Spot[]} spots
   * @param {SquareHandlers} handlers
   */
  constructor(svg, spots, handlers) {
    this.svg = svg;
    this.spots = spots;
    this.handlers = handlers;
    this.wholeView = svg.getAttribute("viewBox") ?? "";
    this.hasDragged = false;
    this.marks = svg.appendChild(shape("g", { class: "marks" }));
    /** @type {Map<Spot, SVGElement>} */
    this.squares = new Map(spots.map((spot) => [spot, this.addSquare(spot)]));
    svg.setAttribute("role", "group");
  }

  /** @param {Spot} spot */
  addSquare(spot) {
    const { x, y, name, contents, hand } = spot;
    const square = shape("rect", {
      class: "square",
      id: hand === null ? `at-${name}` : `hand-${hand.codePointAt(0)}`,
      role: "button",
      "aria-label": hand === null ? `${name} ${contents}`.trim() : `${contents}, in hand`,
      tabindex: -1,
      x,
      y,
      width: 100,
      height: 100,
    });
    square.addEventListener("click", () => {
      if (this.hasDragged) return;
      this.enterAt(spot);
      this.handlers.choose(spot, true);
    });
    square.addEventListener("keydown", (event) => this.press(spot, event));
    square.addEventListener("pointerdown", (event) => this.follow(spot, event));
    return this.svg.appendChild(square);
  }

  /** @param {SquareMarks} marks */
  mark({ active, selected, targets, hinted, barred }) {
    for (const [spot, square] of this.squares) {
      square.classList.toggle("active", active.includes(spot));
      square.classList.toggle("selected", selected.includes(spot));
      square.classList.toggle("hinted", hinted.includes(spot));
    }
    const dots = targets.map((spot) =>
      spot.contents
        ? shape("circle", { class: "capture", ...centreOf(spot), r: 45 })
        : shape("circle", { class: "target", ...centreOf(spot), r: 15 }),
    );
    const crosses = barred.map(({ x, y }) =>
      shape("path", { class: "barred", d: `M${x + 35} ${y + 35}l30 30m0-30l-30 30` }),
    );
    this.marks.replaceChildren(...dots, ...crosses);

    const entry = this.spots.find((spot) => this.squares.get(spot)?.id === entrySquareId);
    this.enterAt(entry ?? active[active.length >> 1] ?? this.spots[this.spots.length >> 1]);
  }

  /**
   * Makes a spot the one that the Tab key leads to.
   * @param {Spot} entry
   */
  enterAt(entry) {
    for (const [spot, square] of this.squares) {
      square.setAttribute("tabindex", spot === entry ? "0" : "-1");
      if (spot === entry) entrySquareId = square.id;
    }
  }

  focus() {
    const entry = this.svg.querySelector('[tabindex="0"]');
    if (entry instanceof SVGElement) entry.focus({ preventScroll: true });
  }

  /**
   * @param {Spot} spot
   * @param {KeyboardEvent} event
   */
  press(spot, event) {
    const step = ARROW_STEPS[event.key];
    if (!step && event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    this.enterAt((step && this.neighbour(spot, step)) ?? spot);
    this.focus();
    if (!step && !event.repeat) this.handlers.choose(spot, false);
  }

  /**
   * The nearest spot in a direction. Only a hand's spots are out of line with the others.
   * @param {Spot} from
   * @param {number[]} direction
   */
  neighbour(from, [right, down]) {
    /** @type {(spot: Spot) => number} */
    const ahead = ({ x, y }) => (x - from.x) * right + (y - from.y) * down;
    /** @type {(spot: Spot) => number} */
    const distance = ({ x, y }) => Math.hypot(x - from.x, y - from.y);
    const inLine = this.spots.filter((spot) => ahead(spot) > 0 && (down || spot.y === from.y));
    return inLine.sort((one, other) => distance(one) - distance(other)).at(0);
  }

  /**
   * Where a pointer is, in the drawing's units.
   * @param {PointerEvent} event
   */
  pointOf({ clientX, clientY }) {
    return new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM()?.inverse());
  }

  /**
   * Follows a pointer that has gone down on a spot, in case it drags the piece there.
   * @param {Spot} spot
   * @param {PointerEvent} down
   */
  follow(spot, down) {
    this.hasDragged = false;
    const { man } = spot;
    if (!(man instanceof SVGElement) || down.button !== 0 || !down.isPrimary) return;
    const following = new AbortController();
    const options = { signal: following.signal };

    /** @type {(event: PointerEvent) => void} */
    const move = (event) => {
      if (!this.hasDragged) {
        const distance = Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY);
        if (distance < DRAG_DISTANCE) return;
        if (!this.handlers.lift(spot)) return following.abort();
        this.hasDragged = true;
        this.marks.after(man);
      }
      const { x, y } = this.pointOf(event);
      man.style.translate = `${x - spot.x - 50}px ${y - spot.y - 50}px`;
    };
    /** @type {(event: PointerEvent) => void} */
    const end = (event) => {
      following.abort();
      if (!this.hasDragged) return;
      man.style.translate = "";
      this.marks.before(man);
      const { x, y } = this.pointOf(event);
      const under = this.spots.find(
        (other) => x >= other.x && x < other.x + 100 && y >= other.y && y < other.y + 100,
      );
      if (under !== spot) this.handlers.drop(event.type === "pointerup" ? under : undefined);
    };
    addEventListener("pointermove", move, options);
    addEventListener("pointerup", end, options);
    addEventListener("pointercancel", end, options);
  }

  /** The side of a square on the screen, in pixels. */
  squareSize() {
    return 100 * (this.svg.getScreenCTM()?.a ?? 1);
  }

  /**
   * Magnifies the board around a spot, which stays where it is on the screen.
   * @param {Spot} spot
   */
  magnify(spot) {
    if (this.svg.getAttribute("viewBox") !== this.wholeView) return;
    const scale = this.squareSize() / MAGNIFIED_SQUARE;
    const [left, top, width, height] = this.wholeView.split(" ").map(Number);
    const { cx, cy } = centreOf(spot);
    const box = [cx - (cx - left) * scale, cy - (cy - top) * scale, width * scale, height * scale];
    this.svg.setAttribute("viewBox", box.join(" "));
  }

  showWhole() {
    this.svg.setAttribute("viewBox", this.wholeView);
  }
}
