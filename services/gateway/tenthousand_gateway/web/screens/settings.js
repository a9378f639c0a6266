import { changeSettings, PACES, settings, DEFAULT_KEYS } from "../device/settings.js";
import { keyName } from "../play/keys.js";
import { segments, toggle } from "../ui/controls.js";
import { openDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { capital } from "../ui/words.js";
import { guestSettings } from "./guest-settings.js";

const ACTIONS = ["roll", "bank", "hint", "1", "2", "3", "4", "5", "6"];
// These keys cannot be bound, since the page itself needs them.
const RESERVED =
  /^(Tab|Enter|Escape|Shift|Control|Alt|AltGraph|Meta|CapsLock|Dead|Unidentified|F\d+)$/;

export function openSettings() {
  const now = settings();
  /** @template {string} Name @param {Name[]} names @returns {[Name, string][]} */
  const named = (names) => names.map((name) => [name, capital(name)]);
  const paces = /** @type {(keyof typeof PACES)[]} */ (Object.keys(PACES));
  openDialog(
    "Settings",
    segments("Look", named(["device", "light", "dark"]), now.theme, (theme) =>
      changeSettings({ theme }),
    ),
    segments("Pace of the others’ moves", named(paces), now.pace, (pace) =>
      changeSettings({ pace }),
    ),
    h(
      "p",
      { class: "quiet" },
      "A slower pace applies at once. Bots speed up from the next game that you open, but not in a rematch.",
    ),
    h(
      "div",
      {},
      toggle("Sound", now.sound, (sound) => changeSettings({ sound })),
      toggle("Vibration", now.vibration, (vibration) => changeSettings({ vibration })),
      toggle("Tumbling dice", now.tumbling, (tumbling) => changeSettings({ tumbling })),
    ),
    guestSettings(),
    keySettings(),
  );
}

function keySettings() {
  const status = h("p", { class: "quiet", role: "status" }, "To change a key, press its button.");
  /** @type {string | null} */
  let listening = null;
  /** @param {string} action */
  const title = (action) => (Number(action) ? `Die ${action}` : capital(action));
  const draw = () => {
    ACTIONS.forEach((action, at) => {
      const key = action === listening ? "…" : keyName(settings().keys[action]);
      fill(buttons[at], title(action), " ", h("kbd", {}, key));
    });
  };
  /** @param {string | null} action @param {string} [text] */
  const listen = (action, text = "To change a key, press its button.") => {
    listening = action;
    fill(status, text);
    draw();
  };
  /** If another action has this key, the two swap keys. @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    if (!listening || event.key === "Tab") return;
    event.preventDefault();
    if (event.key === "Escape") return listen(null);
    if (event.repeat || RESERVED.test(event.key) || event.ctrlKey || event.metaKey || event.altKey)
      return;
    const [action, key, keys] = [listening, event.key.toLowerCase(), settings().keys];
    const other = ACTIONS.find((each) => each !== action && keys[each] === key);
    changeSettings({ keys: { ...keys, ...(other && { [other]: keys[action] }), [action]: key } });
    const traded = other ? ` ${title(other)} is now ${keyName(keys[action])}.` : "";
    listen(null, `${title(action)} is now ${keyName(key)}.${traded}`);
  };
  const buttons = ACTIONS.map((action) => {
    const onclick = () => {
      buttons[ACTIONS.indexOf(action)].focus(); // Safari does not focus a button that is clicked
      listen(action, `Press the new key for ${title(action)}, or Escape.`);
    };
    return h("button", { onclick, onkeydown, onblur: () => listening && listen(null) });
  });
  const reset = () => {
    changeSettings({ keys: DEFAULT_KEYS });
    listen(null, "The usual keys are back.");
  };
  draw();
  return h(
    "section",
    { class: "stack" },
    h("h3", {}, "Keys"),
    h("div", { class: "keys" }, buttons),
    status,
    h("button", { class: "plain", onclick: reset }, "Back to the usual keys"),
  );
}
