// Keeps a tap that was meant for one screen from landing on the next. Whatever has just appeared
// or changed its meaning "settles": it ignores taps for less time than a person needs to see it
// and aim. Pages, dialogs and `fill` call `settle` themselves.

const SETTLE_MS = 400;

const page = document.documentElement;
/** Each element that is settling, with its timer. @type {Map<Element, number>} */
const settling = new Map();
/** What has been settling at any time since the finger came down. @type {Element[]} */
let duringPress = [];
let pressed = false;

/** The page has `data-settling` meanwhile, for programs that drive it. @param {Element} element */
export function settle(element) {
  const done = () => {
    settling.delete(element);
    if (!settling.size) page.removeAttribute("data-settling");
  };
  clearTimeout(settling.get(element));
  settling.set(element, setTimeout(done, SETTLE_MS));
  page.setAttribute("data-settling", "");
  if (pressed) duringPress.push(element);
}

/** @param {Node} node */
export function isSettling(node) {
  return [...settlingNow(), ...duringPress].some((element) => element.contains(node));
}

function settlingNow() {
  return page.hasAttribute("data-settling") ? [...settling.keys()] : [];
}

/** @param {Event} event */
function ignoreIfSettling(event) {
  if (!event.isTrusted || !isSettling(/** @type {Node} */ (event.target))) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @template {keyof WindowEventMap} Type @param {Type} type @param {(event: WindowEventMap[Type]) => void} listener */
const first = (type, listener) => addEventListener(type, listener, true);

first("pointerdown", (event) => {
  [pressed, duringPress] = [true, settlingNow()];
  ignoreIfSettling(event);
});
first("pointerup", () => (pressed = false));
first("pointercancel", () => ([pressed, duringPress] = [false, []]));
// A field takes the focus, and a list opens, on `mousedown`.
first("mousedown", ignoreIfSettling);
first("click", (event) => {
  ignoreIfSettling(event);
  duringPress = [];
});
first("keydown", (event) => {
  duringPress = [];
  // A held key would press each new screen's button as it takes the focus.
  const onButton = /** @type {Element} */ (event.target).matches("button, summary");
  if (event.repeat && (event.key === "Enter" || (event.key === " " && onButton)))
    event.preventDefault();
});
