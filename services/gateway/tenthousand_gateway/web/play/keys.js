import { settings } from "../device/settings.js";
import { capital } from "../ui/words.js";

/** @param {string} key */
export function keyName(key) {
  return key === " " ? "Space" : capital(key.replace(/^arrow/, ""));
}

/** @param {(action: string) => void} act `roll`, `bank`, `hint`, or a die's place from 1 @param {AbortSignal} signal */
export function listenForKeys(act, signal) {
  // Space presses a button that was reached with Tab. After a click, a shortcut or a dialog, it rolls.
  let tabbed = false;
  let taken = "";
  addEventListener("pointerdown", () => (tabbed = false), { signal });
  // Firefox presses a button when Space comes up, whatever happened when it went down.
  addEventListener("keyup", (event) => event.key === taken && event.preventDefault(), { signal });
  addEventListener(
    "keydown",
    (event) => {
      taken = "";
      if (document.querySelector("dialog[open]")) return void (tabbed = false);
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key === "Tab") tabbed = true;
      const action = actionOf(event);
      if (!action || (tabbed && event.key === " " && document.activeElement?.matches("button")))
        return;
      event.preventDefault();
      [tabbed, taken] = [false, event.key];
      if (!event.repeat) act(action);
    },
    { signal },
  );
}

/** @param {KeyboardEvent} event */
function actionOf({ key, code }) {
  const bound = Object.entries(settings().keys);
  /** @param {string | undefined} name */
  const find = (name) => bound.find(([, each]) => each === name?.toLowerCase())?.[0];
  // Some layouts need Shift for digits, or have no Latin letters, so try the physical key too.
  const byPlace = /^[a-z]$/i.test(key) ? undefined : /^(?:Digit|Key)(.)$/.exec(code)?.[1];
  return find(key) ?? find(byPlace);
}
