// Finds the page's parts, and keeps a slip of the finger from doing anything twice.
// biome-ignore-all lint/correctness/noUnusedVariables: other files follow this in the same script.

/** For this many milliseconds a button ignores what may be the second half of a double tap. */
const SLIP_TIME = 600;

/** @type {(id: string) => HTMLElement} */
const part = (id) => byId(id, HTMLElement);

/**
 * Enables or disables a button. Unlike the attribute `disabled`, this lets it keep the focus.
 * @param {Element} button
 * @param {boolean} isEnabled
 */
function enable(button, isEnabled) {
  button.setAttribute("aria-disabled", `${!isEnabled}`);
}

/** @type {Map<string, number>} The timer of each button that is ignoring clicks for a moment. */
const restingButtons = new Map();

/**
 * Disables a button for a moment.
 * @param {string} id
 * @param {() => void} wake Called when the moment is over.
 */
function restButton(id, wake = () => enable(part(id), true)) {
  enable(part(id), false);
  clearTimeout(restingButtons.get(id));
  const timer = setTimeout(() => {
    restingButtons.delete(id);
    wake();
  }, SLIP_TIME);
  restingButtons.set(id, timer);
}

/**
 * @param {string} id
 * @param {string} kind
 * @param {() => void} act
 */
function listen(id, kind, act) {
  part(id).addEventListener(kind, (event) => {
    event.preventDefault();
    act();
  });
}

/** @type {Element | null} The square that the latest single click was on, if it was on one. */
let clickedSquare = null;

// No click reaches a disabled button. The second click of a double-click counts only if both are
// on one drawing of the board, so it never falls on whatever the first has brought under the pointer.
document.addEventListener(
  "click",
  (event) => {
    if (!(event.target instanceof Element)) return;
    const { target } = event;
    const isRepeat = event.detail > 1;
    const isSquare = target.matches(".square");
    const isSlip = isRepeat && (isSquare ? !clickedSquare?.isConnected : target.closest("button"));
    if (!isRepeat) clickedSquare = isSquare ? target : null;
    if (isSlip || target.closest('[aria-disabled="true"]')) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  { capture: true },
);
