// Shows the view of the game: its board, its status, its moves and its buttons.
// biome-ignore-all lint/correctness/noUnusedVariables: other files precede this in the same script.

const moveInput = byId("move", HTMLInputElement);

/** @type {Picking | null} The move that is being put together on the board. */
let picking = null;

/** @type {Choice[]} What the buttons in #choices do, in their order. */
let currentChoices = [];

/** @type {Record<GameResult, {tone: string, headline: string}>} */
const RESULTS = {
  win: { tone: "pass", headline: "You won" },
  draw: { tone: "", headline: "A draw" },
  loss: { tone: "fail", headline: "You lost" },
};

/** What is added to a count of Go that may not be the true one. */
const COUNT_DOUBTS = {
  unjudged: "No level can tell dead stones, so all count as alive: play on to capture any.",
  disputed: "Faded stones are dead. If you still disagree, a new game leaves this one unrated.",
};

/** Whether no request is under way that changes the position. */
const isSettled = () => ["", "show", "reply", "hint", "mark"].includes(awaited);

const mayMove = () => isSettled() && !!view.game?.clicks.length;

/**
 * The moves with the numbers of their rows. A row ends when the turn comes back to the first seat.
 * @param {PlayedGame} game
 */
function numberedMoves({ moves }) {
  let number = 0;
  return moves.map(([text, seat], at) => {
    if (at === 0 || seat <= moves[at - 1][1]) number++;
    return { text, seat, number, ply: at + 1 };
  });
}

/** @param {PlayedGame} game */
function showBoard(game) {
  const { board, seat } = game;
  const names = seat ? ["Opponent", game.person] : [game.person, "Opponent"];
  const flipped = seat === 1 && isFlippable(board);
  const drawings = drawBoard(board, { ...game, cells: [...game.cells], flipped }, names);
  // In battleship, the first drawing is to be the opponent's grid.
  if (board.kind === "battleship" && seat === 0) drawings.splice(0, 2, drawings[1], drawings[0]);
  part("board").replaceChildren(...drawings);

  picking = new Picking(game, drawings[0], {
    play: (text) => send({ action: "move", text }),
    mayMove,
    onChange: () => {
      // A new click answers the refusal of the last.
      if (view.error_kind !== "failed") view = { ...view, error: null, error_kind: null };
      receipt = "";
      keepingFocus(showControls);
      if (picking?.isAsking()) part("choices").querySelector("button")?.focus();
    },
  });
}

/**
 * @param {PlayedGame} game
 * @returns {{tone: string, headline: string, rest: string}}
 */
function statusOf(game) {
  const { ending, count, hint, news } = game;
  const counted = count ? `${countInWords(count, view.seats)}.` : "";
  if (view.error_kind === "illegal") {
    // A built-in game names the check itself, if that is the reason.
    const check = game.is_check && game.board.kind === "grid" ? " You are in check." : "";
    return { tone: "fail", headline: "Not allowed", rest: `${view.error}.${check}` };
  }
  if (view.error_kind === "refused" && !ending) {
    return { tone: "fail", headline: "Not done", rest: asSentence(view.error ?? "") };
  }
  if (picking?.objection) {
    return { tone: "fail", headline: "Not allowed", rest: asSentence(picking.objection) };
  }

  if (ending) {
    const level = game.is_blind ? ` The level was ${view.levels[game.level ?? 0]}.` : "";
    return { ...RESULTS[ending[0]], rest: (counted || asSentence(ending[1])) + level };
  }
  if (count) {
    const usual = count.dead.length ? "Faded stones are dead." : "No stone is dead.";
    const rest = `${counted} ${game.count_doubt ? COUNT_DOUBTS[game.count_doubt] : usual}`;
    return { tone: "", headline: "The count", rest };
  }
  if (game.is_waiting) {
    const rest = game.is_check ? "You gave check." : news;
    return { tone: "waiting", headline: awaited ? "Thinking…" : "Waiting", rest };
  }

  const headline = game.is_check ? "Check" : "Your move";
  const tone = game.is_check ? "inconclusive" : "";
  if (picking?.isTentative) return { tone, headline, rest: "Tap the same point again to play it." };
  if (picking?.isAsking()) return { tone, headline: "Choose", rest: "Which move do you mean?" };
  if (awaited === "hint") return { tone, headline, rest: "The top level is finding a hint…" };
  if (hint) return { tone, headline, rest: `The top level would play ${hint.text}.` };
  if (game.is_resumed) {
    return { tone, headline, rest: "Capture the stones that are dead, or pass to count again." };
  }
  const mayCount = game.board.kind === "go" && game.moves.at(-1)?.[0] === "pass";
  return { tone, headline, rest: mayCount ? `${news} Pass too, and the game is counted.` : news };
}

/**
 * @param {PlayedGame} game
 * @returns {Choice[]}
 */
function choicesOf(game) {
  if (game.ending) return [{ label: "Play again", act: openSetup, value: "again", isMain: true }];
  if (!game.count) return picking?.choices() ?? [];
  /** @type {(label: string, action: string) => Choice} */
  const choice = (label, action) => ({ label, value: action, act: () => send({ action }) });
  return [{ ...choice("Accept the count", "accept"), isMain: true }, choice("Play on", "play-on")];
}

/** @param {PlayedGame} game */
function showChoices(game) {
  // A button such as Pass stays while the level thinks, so that nothing else slides under a finger.
  const isStanding = currentChoices.every(({ isStanding }) => isStanding);
  const choices = game.is_waiting && isStanding ? currentChoices : choicesOf(game);
  const isSame =
    choices.length === currentChoices.length &&
    choices.every(({ label }, at) => label === currentChoices[at].label);
  currentChoices = choices;

  if (!isSame) {
    const buttons = choices.map(({ label, value = "", isMain }, at) => {
      const button = Object.assign(textElement("button", label), { value });
      button.classList.toggle("main", !!isMain);
      button.addEventListener("click", () => currentChoices[at].act());
      return button;
    });
    part("choices").replaceChildren(...buttons);
    // The count appears where Pass was, so a second tap on that must not accept it.
    if (game.count && !game.ending) restButton("choices", showControls);
  }
  enable(part("choices"), isSettled() && !game.is_waiting && !restingButtons.has("choices"));
}

/** @param {PlayedGame} game */
function showMoves(game) {
  /** @type {HTMLElement[]} */
  const rows = [];
  for (const { text, seat, number, ply } of numberedMoves(game)) {
    if (number > rows.length) {
      rows.push(document.createElement("li"));
      if (seat === 1) rows[number - 1].append(textElement("span", "…"));
    }
    const move = rows[number - 1].appendChild(textElement("span", text));
    if (seat === game.seat) continue;

    const words = game.marks[ply];
    move.className = words === undefined ? "theirs" : "theirs felt-wrong";
    move.title = words === undefined ? "Mark this move as “felt wrong”" : `Felt wrong. ${words}`;
    move.addEventListener("click", () => openMark(ply));
  }
  part("moves").replaceChildren(...rows);
  part("moves").scrollTop = part("moves").scrollHeight;
}

/** @param {PlayedGame} game */
function showPlayers({ level, seat, person, results: [lost, drawn, won] }) {
  const { levels, seats } = view;
  part("opponent").textContent = level === null ? "A hidden level" : levels[level];
  const place = level === null ? "" : ` · level ${level + 1} of ${levels.length}`;
  part("opponent-note").textContent = `${seats[1 - seat]}${place}`;
  part("person").textContent = person;
  const record = won + drawn + lost ? ` · ${won} won, ${drawn} drawn, ${lost} lost` : "";
  part("person-note").textContent = `${seats[seat]}${record}`;
}

/** Shows all that depends on the request under way, or on the move that is being put together. */
function showControls() {
  const { game } = view;
  enable(part("new"), view.levels.length > 0);
  if (!game || !picking) return;

  const status = statusOf(game);
  const { tone, headline } = status;
  const rest = receipt ? `${status.rest} ${receipt}` : status.rest;
  if (part("status").textContent !== `${headline} ${rest}`) {
    part("status").replaceChildren(textElement("b", headline), ` ${rest}`);
  }
  part("status").className = tone;
  picking.markSquares();
  showChoices(game);

  const mayAct = isSettled() && !game.ending;
  /** @type {(seat: number) => boolean} */
  const hasMoved = (seat) => game.moves.some((move) => move[1] === seat);
  enable(part("hint"), mayMove() && awaited !== "hint");
  enable(part("undo"), mayAct && hasMoved(game.seat) && !restingButtons.has("undo"));
  enable(part("felt"), isSettled() && hasMoved(1 - game.seat));
  enable(part("resign"), mayAct && !game.has_failed);
  enable(part("play-typed"), mayMove());
  if (game.clicks.length) moveInput.placeholder = `Or type a move: ${game.clicks[0].text}`;
}

/**
 * Runs `redraw`. If that removes what had the focus, gives the focus to what is to be used next.
 * @param {() => void} redraw
 */
function keepingFocus(redraw) {
  const hadFocus = part("game").contains(document.activeElement);
  const wasParked = document.activeElement === part("choices");
  redraw();
  const focused = document.activeElement;
  const isLost = !part("game").contains(focused) || !focused?.getClientRects().length;
  if (!hadFocus || !(isLost || wasParked)) return;

  const isOnBoard = picking?.squares && !view.game?.ending && !view.game?.count;
  if (isOnBoard) picking?.squares?.focus();
  else (part("choices").querySelector("button") ?? part("choices")).focus({ preventScroll: true });
}

function showView() {
  const { game, name } = view;
  document.title = `Play ${name}`;
  part("name").textContent = name;
  const failure = view.error_kind === "failed" || !game ? view.error : null;
  const problem = failure ?? view.unstored ?? "";
  part("problem").textContent = asSentence(problem);
  part("error").hidden = !problem;
  if (setupDialog.open) updateSetup();
  if (game?.ending) {
    resignDialog.close();
    helpDialog.close();
  }
  part("no-game").hidden = !!game || !!problem;

  keepingFocus(() => {
    part("game").hidden = !game;
    if (game) {
      showPlayers(game);
      showBoard(game);
      showMoves(game);
      part("typed").hidden = !!game.ending;
      part("help").textContent = game.helped
        ? "This game had help, so it is left out of the ratings."
        : "A hint or a take-back leaves the game out of the ratings.";
    }
    showControls();
  });
}

listen("new", "click", openSetup);
listen("retry", "click", refresh);
listen("hint", "click", () => askForHelp("hint"));
listen("undo", "click", () => askForHelp("undo"));
listen("felt", "click", () => openMark());
listen("resign", "click", openResign);
listen("typed", "submit", () => {
  if (!mayMove() || !moveInput.value.trim()) return;
  // The text stays until it has been played, so that a slip can be mended.
  send({ action: "move", text: moveInput.value }, (isDone) => {
    if (isDone) moveInput.value = "";
  });
});
part("game").addEventListener("keydown", (event) => {
  if (event.key === "Escape") picking?.select([]);
});
refresh();
