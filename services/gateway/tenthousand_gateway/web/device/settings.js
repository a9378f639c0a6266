import { recall, remember } from "./storage.js";

/** `botMs` is the bots' pause at tables opened here, and `scale` multiplies animation times. */
export const PACES = {
  relaxed: { botMs: 2200, scale: 1.4 },
  normal: { botMs: 1500, scale: 1 },
  quick: { botMs: 800, scale: 0.55 },
  instant: { botMs: 0, scale: 0 },
};

/** @type {Record<string, string>} */
export const DEFAULT_KEYS = {
  roll: " ",
  bank: "b",
  hint: "h",
  1: "1",
  2: "2",
  3: "3",
  4: "4",
  5: "5",
  6: "6",
};

const DEFAULTS = {
  theme: "device",
  pace: /** @type {keyof typeof PACES} */ ("normal"),
  sound: true,
  vibration: true,
  tumbling: true,
  keys: DEFAULT_KEYS,
};

const darkDevice = matchMedia("(prefers-color-scheme: dark)");
const reducedMotionDevice = matchMedia("(prefers-reduced-motion: reduce)");

/** @returns {typeof DEFAULTS} */
export function settings() {
  const stored = recall("settings");
  return { ...DEFAULTS, ...stored, keys: { ...DEFAULT_KEYS, ...stored?.keys } };
}

/** @param {Partial<typeof DEFAULTS>} changes */
export function changeSettings(changes) {
  remember("settings", { ...settings(), ...changes });
  apply();
}

export function pace() {
  return PACES[settings().pace] ?? PACES.normal;
}

export function reducedMotion() {
  return reducedMotionDevice.matches || !settings().tumbling;
}

function apply() {
  const { theme } = settings();
  const dark = theme === "device" ? darkDevice.matches : theme === "dark";
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  document.documentElement.toggleAttribute("data-still", reducedMotion());
  dispatchEvent(new Event("settings"));
}

darkDevice.addEventListener("change", apply);
reducedMotionDevice.addEventListener("change", apply);
addEventListener("storage", ({ key }) => key?.endsWith("settings") && apply());
apply();
