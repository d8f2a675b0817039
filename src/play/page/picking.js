// Turns the squares that a person chooses into a move, or into the reason why they make none.
// biome-ignore-all lint/correctness/noUnusedVariables: other files follow this in the same script.

/**
 * @typedef {{hand: string | null, squares: number[], also: number[]}} Route
 * @typedef {object} Choice A button under the status.
 * @property {string} label
 * @property {() => void} act
 * @property {string} [value]
 * @property {boolean} [isMain]
 * @property {boolean} [isStanding] Whether it is a move without squares, such as a pass.
 */

/** On squares under this many pixels a finger may miss, so a move of one tap is confirmed. */
const SURE_SQUARE = 40;

/** Squares under this many pixels are magnified meanwhile. */
const SMALL_SQUARE = 27;

/** The choices that come first, in this order. Enter takes the first. */
const USUAL_CHOICES = ["Queen", "Rook", "Bishop", "Knight", "Promote"];

/** @type {(route: Route) => number} How many clicks make a move. */
const clicksIn = ({ hand, squares }) => squares.length + (hand === null ? 0 : 1);

/**
 * Those of the routes that begin with the spots of `path`. A route's `also` counts only where no
 * route has the very square.
 * @template {Route} T
 * @param {T[]} routes
 * @param {Spot[]} path
 */
function routesThrough(routes, path) {
  /** @type {(route: Route, allowsAlso: boolean) => boolean} */
  const fits = (route, allowsAlso) => {
    const steps = route.hand === null ? route.squares : [route.hand, ...route.squares];
    return path.every(({ cell, hand }, at) => {
      const isStandIn = at === steps.length - 1 && cell !== null && route.also.includes(cell);
      return steps[at] === (hand ?? cell) || (allowsAlso && isStandIn);
    });
  };
  const exact = routes.filter((route) => fits(route, false));
  return exact.length > 0 ? exact : routes.filter((route) => fits(route, true));
}

/** The move that is being put together in one position. */
class Picking {
  /**
   * @param {PlayedGame} game
   * @param {Element} drawing
   * @param {{play: (move: string) => void, mayMove: () => boolean, onChange: () => void}} page
   */
  constructor(game, drawing, page) {
    this.game = game;
    this.page = page;
    /** @type {Spot[]} The spots that have been chosen. */
    this.path = [];
    /** Whether the path is a whole move, which waits for a second tap. */
    this.isTentative = false;
    /** Why the latest click made no move. */
    this.objection = "";
    this.spots = spotsOf(drawing).filter(({ hand, seat }) => hand === null || seat === game.seat);
    /** Whether a move puts a piece down with one click, as opposed to moving one. */
    this.isPlacing = game.clicks.some((move) => clicksIn(move) === 1);

    this.squares =
      drawing instanceof SVGSVGElement
        ? new Squares(drawing, this.spots, {
            choose: (spot, isPointer) => this.choose(spot, isPointer),
            lift: (spot) => this.lift(spot),
            drop: (spot) => (spot ? this.extend(spot, false) : this.select([])),
          })
        : null;
    drawing.classList.toggle(
      "draggable",
      game.clicks.some((move) => clicksIn(move) > 1),
    );
  }

  /** @param {Spot[]} path */
  movesThrough(path) {
    return routesThrough(this.game.clicks, path);
  }

  /** The moves that the path makes without another square. */
  wholeMoves() {
    return this.movesThrough(this.path).filter((move) => clicksIn(move) === this.path.length);
  }

  /**
   * @param {Spot[]} path
   * @param {string} [objection]
   */
  select(path, objection = "") {
    this.path = path;
    this.objection = objection;
    this.isTentative = false;
    this.squares?.showWhole();
    this.page.onChange();
  }

  /** @param {string} move */
  play(move) {
    this.select([]);
    this.page.play(move);
  }

  /**
   * Whether a spot has a piece that the person may pick up. One that cannot move is included, so
   * that putting it down gets the reason.
   * @param {Spot} spot
   */
  isOwnPiece(spot) {
    const { board, cells, seat, clicks, refused } = this.game;
    if (spot.cell === null) return true;
    const symbol = [...cells][spot.cell];
    if (symbol === ".") return false;
    if (board.kind === "chess" || board.kind === "xiangqi") return symbol < "a" === (seat === 0);
    const routes = routesThrough(/** @type {Route[]} */ ([...clicks, ...refused]), [spot]);
    if (routes.length > 0) return routes.some((route) => clicksIn(route) > 1);
    return !this.isPlacing && board.kind === "grid" && board.pieces[symbol]?.seat === seat;
  }

  /** @param {Spot} spot */
  lift(spot) {
    if (!this.page.mayMove() || !this.isOwnPiece(spot)) return false;
    this.select([spot]);
    return true;
  }

  /**
   * @param {Spot} spot
   * @param {boolean} isPointer
   */
  choose(spot, isPointer) {
    if (!this.page.mayMove()) return;
    const isAgain = spot === this.path.at(-1);
    if (this.isTentative) {
      if (isAgain) return this.play(this.wholeMoves()[0].move);
      this.path = [];
    }

    if (this.movesThrough([...this.path, spot]).length > 0) return this.extend(spot, isPointer);
    if (isAgain) return this.select([]);
    if (this.isOwnPiece(spot)) return this.select([spot]);
    // The spot begins another move, or is another target for the piece that was picked up.
    this.path = this.path.slice(0, this.movesThrough([spot]).length > 0 ? 0 : 1);
    this.extend(spot, isPointer);
  }

  /**
   * Adds a spot to the path, and plays the move if that leaves only one.
   * @param {Spot} spot
   * @param {boolean} isPointer
   */
  extend(spot, isPointer) {
    const path = [...this.path, spot];
    const moves = this.movesThrough(path);
    if (moves.length === 0) return this.refuse(path);
    if (moves.length > 1 || clicksIn(moves[0]) > path.length) return this.select(path);

    const size = this.squares?.squareSize() ?? SURE_SQUARE;
    const isFinger = matchMedia("(pointer: coarse), (max-width: 720px)").matches;
    const isUnsure = this.isTentative || size < SURE_SQUARE;
    if (path.length > 1 || !isPointer || !isFinger || !isUnsure) return this.play(moves[0].move);

    this.path = path;
    this.objection = "";
    this.isTentative = true;
    if (size < SMALL_SQUARE) this.squares?.magnify(spot);
    this.page.onChange();
  }

  /**
   * Says why a path makes no move.
   * @param {Spot[]} path
   */
  refuse(path) {
    const { board, refused, is_check } = this.game;
    const first = path[0];
    const last = path[path.length - 1];
    const known = routesThrough(refused, path).find((route) => clicksIn(route) === path.length);
    if (known) return this.select([], known.reason);
    if (path.length === 1 && !this.isPlacing) {
      return this.select([], first.contents ? "That is not one of your pieces" : "");
    }

    // A built-in game writes a move as the names of its squares, and gives its own reason.
    if (board.kind !== "grid") return this.play(path.map(({ name }) => name).join(""));
    const check = is_check ? ". You are in check" : "";
    const piece = first.hand === null ? `The piece on ${first.name}` : "That piece in hand";
    const objection =
      path.length === 1
        ? `No move can be made on ${last.name}`
        : `${piece} cannot go to ${last.name}`;
    this.select([], objection + check);
  }

  /** Marks the squares for the path as it is. */
  markSquares() {
    const { board, clicks, hint } = this.game;
    const path = this.isTentative ? [] : this.path;
    /** @type {(route: Route, at: number) => Spot[]} */
    const spotAt = ({ hand, squares }, at) => {
      const step = hand === null ? squares[at] : [hand, ...squares][at];
      return this.spots.filter((spot) => (spot.hand ?? spot.cell) === step);
    };
    const starts = clicks.flatMap((move) => spotAt(move, 0));
    const onward = path.length ? this.movesThrough(path) : [];
    const targets = [...new Set(onward.flatMap((move) => spotAt(move, path.length)))];
    const standIns = clicks.flatMap((move) => (clicksIn(move) === 1 ? move.also : []));
    const standInSpots = this.spots.filter(({ cell }) => cell !== null && standIns.includes(cell));
    const barsPoints = (board.kind === "go" || board.kind === "gomoku") && clicks.length > 0;
    const hintSteps = Array.from({ length: hint ? clicksIn(hint) : 0 }, (_, at) => at);

    this.squares?.mark({
      active: [...starts, ...standInSpots, ...targets],
      selected: this.path,
      targets: this.isTentative ? this.path : targets,
      hinted: hint ? hintSteps.flatMap((at) => spotAt(hint, at)) : [],
      barred: this.spots.filter((spot) => barsPoints && !spot.contents && !starts.includes(spot)),
    });
  }

  /**
   * The buttons for what squares cannot say: a promotion, a move without squares, a confirmation.
   * @returns {Choice[]}
   */
  choices() {
    const cancel = { label: "Cancel", act: () => this.select([]) };
    const whole = this.wholeMoves();
    if (this.isTentative) {
      const [{ move, text }] = whole;
      return [{ label: `Play ${text}`, act: () => this.play(move), isMain: true }, cancel];
    }

    /** @type {(move: ShownMove) => number} */
    const rank = ({ choice }) =>
      USUAL_CHOICES.includes(choice) ? USUAL_CHOICES.indexOf(choice) : USUAL_CHOICES.length;
    const moves = whole.length > 0 ? whole : this.game.clicks.filter((move) => !clicksIn(move));
    return [...moves]
      .sort((one, other) => rank(one) - rank(other))
      .map((shown) => ({
        label: shown.choice,
        value: shown.move,
        act: () => this.play(shown.move),
        isStanding: clicksIn(shown) === 0,
      }));
  }

  /** Whether the squares are chosen, and a button must say which of their moves is meant. */
  isAsking() {
    return !this.isTentative && this.path.length > 0 && this.wholeMoves().length > 0;
  }
}
