// The dialogs: a new game, resigning, taking help, and marking a move that felt wrong.
// biome-ignore-all lint/correctness/noUnusedVariables: other files follow this in the same script.

const setupDialog = byId("setup", HTMLDialogElement);
const nameInput = byId("who", HTMLInputElement);
const levelChoice = byId("level", HTMLSelectElement);
const seatChoice = byId("seat", HTMLSelectElement);

const resignDialog = byId("resigning", HTMLDialogElement);

const helpDialog = byId("helping", HTMLDialogElement);

/** @type {"hint" | "undo"} The help that the dialog asks about. */
let wantedHelp = "hint";

const markDialog = byId("marking", HTMLDialogElement);
const markedMove = byId("marked-move", HTMLSelectElement);
const wordsInput = byId("words", HTMLInputElement);

/** @type {(text: string) => string} */
const asSentence = (text) =>
  text ? `${text[0].toUpperCase()}${text.slice(1)}${/[.!?]$/.test(text) ? "" : "."}` : "";

function openSetup() {
  if (setupDialog.open) return;
  const { game, levels, seats } = view;
  const levelOptions = levels.map((name, at) => new Option(`${at + 1}. ${name}`, `${at}`));
  levelChoice.replaceChildren(...levelOptions, new Option("Blind: follow my results", ""));
  const seatOptions = seats.map((name, at) => new Option(name, `${at}`));
  seatChoice.replaceChildren(...seatOptions, new Option("Either", ""));
  if (game) {
    nameInput.value = game.person;
    levelChoice.value = game.is_blind ? "" : `${game.level}`;
    seatChoice.value = game.is_seat_drawn ? "" : `${game.seat}`;
  } else if (view.suggests_blind) {
    levelChoice.value = "";
    seatChoice.value = "";
  }

  part("setup-note").textContent = "";
  part("same-person").hidden = true;
  updateSetup();
  setupDialog.showModal();
  if (game?.if_left) restButton("start");
  part(nameInput.value ? "start" : "who").focus();
}

/** Says what becomes of the game in progress, which changes as the level replies. */
function updateSetup() {
  const { game } = view;
  let leaving = "";
  if (game?.if_left) leaving = `The game in progress will count as a ${game.if_left}.`;
  else if (game && !game.ending) leaving = "The game in progress will have no result.";
  part("leaving").textContent = leaving;
  part("leaving").className = game?.if_left ? "fail" : "note";
  part("blind-note").hidden = levelChoice.value !== "";
}

/** @param {boolean} isSamePerson Whether the person has said that they used the name elsewhere. */
function startGame(isSamePerson) {
  if (awaited === "new") return;
  const [level, seat] = [levelChoice, seatChoice].map(({ value }) =>
    value ? Number(value) : null,
  );
  const person = nameInput.value;
  send({ action: "new", person, level, seat, ask_if_taken: !isSamePerson }, (isDone) => {
    if (isDone) return setupDialog.close();
    part("setup-note").textContent = asSentence(view.error ?? "");
    part("same-person").hidden = view.error_kind !== "name-taken";
    // The dialog has said it, so the page behind it need not.
    if (view.error_kind !== "failed") view = { ...view, error: null, error_kind: null };
  });
}

function openResign() {
  resignDialog.showModal();
  restButton("confirm-resign");
  part("keep-playing").focus();
}

/**
 * Takes help, but asks first if it is the game's first, which cannot be undone.
 * @param {"hint" | "undo"} action Also the id of its button.
 */
function askForHelp(action) {
  if (view.game?.helped) return takeHelp(action);
  wantedHelp = action;
  part("confirm-help").textContent = part(action).textContent;
  helpDialog.showModal();
  restButton("confirm-help");
  part("refuse-help").focus();
}

/** @param {"hint" | "undo"} action */
function takeHelp(action) {
  if (action === "undo") restButton("undo", showControls);
  send({ action });
}

/** @param {number} [ply] The move to mark, counted from 1. The default is the opponent's last. */
function openMark(ply) {
  const { game } = view;
  if (!game) return;
  const options = numberedMoves(game)
    .filter(({ seat }) => seat !== game.seat)
    .map(({ number, text, ply }) => new Option(`${number}. ${text}`, `${ply}`));
  markedMove.replaceChildren(...options.reverse());
  if (ply) markedMove.value = `${ply}`;
  showWordsOfMark();
  markDialog.showModal();
  wordsInput.focus();
}

function showWordsOfMark() {
  const words = view.game?.marks[Number(markedMove.value)];
  wordsInput.value = words ?? "";
  part("unmark").hidden = words === undefined;
}

/** @param {string | null} words `null` takes the mark away. */
function sendMark(words) {
  markDialog.close();
  send({ action: "mark", ply: Number(markedMove.value), words }, (isDone) => {
    if (isDone) receipt = words === null ? "Your mark is removed." : "Your mark is saved.";
  });
}

listen("settings", "submit", () => startGame(false));
listen("same-person", "click", () => startGame(true));
listen("who", "input", () => {
  part("same-person").hidden = true;
});
listen("level", "change", updateSetup);
listen("cancel", "click", () => setupDialog.close());

listen("keep-playing", "click", () => resignDialog.close());
listen("confirm-resign", "click", () => {
  resignDialog.close();
  send({ action: "resign" });
});

listen("refuse-help", "click", () => helpDialog.close());
listen("confirm-help", "click", () => {
  helpDialog.close();
  takeHelp(wantedHelp);
});

listen("marked-move", "change", showWordsOfMark);
listen("mark", "submit", () => sendMark(wordsInput.value));
listen("unmark", "click", () => sendMark(null));
listen("cancel-mark", "click", () => markDialog.close());
