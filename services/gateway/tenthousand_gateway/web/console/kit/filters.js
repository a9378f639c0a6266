// Controls whose values are kept in the address, so that a filtered screen can be linked to.

import { h } from "../../ui/dom.js";
import { param, setParams } from "../address.js";
import { field } from "./forms.js";

const TYPING_PAUSE_MS = 250;

/** @param {import("../../ui/dom.js").Child[]} filters */
export function filterBar(...filters) {
  return h("div", { class: "filters", role: "search" }, ...filters);
}

/** @param {string} name @param {string} label @param {string} [placeholder] */
export function searchFilter(name, label, placeholder) {
  const input = h("input", { type: "search", value: param(name), placeholder, dir: "auto" });
  let timer = 0;
  const apply = () => input.isConnected && choose(name, input.value.trim());
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(apply, TYPING_PAUSE_MS);
  });
  return field(label, input);
}

/** @param {string} name @param {string} label @param {[value: string, text: string][]} options The default's value is "". */
export function selectFilter(name, label, options) {
  const select = h(
    "select",
    {},
    options.map(([value, text]) => h("option", { value, selected: value === param(name) }, text)),
  );
  select.addEventListener("change", () => choose(name, select.value));
  return field(label, select);
}

/** @param {string} name @param {string} label @param {string} [usual] The day to show if none is chosen. */
export function dayFilter(name, label, usual) {
  const input = h("input", { type: "date", value: param(name) || usual });
  input.addEventListener("change", () => choose(name, input.value));
  return field(label, input);
}

/** Its value is "1" or "". @param {string} name @param {string} label */
export function checkFilter(name, label) {
  const input = h("input", { type: "checkbox", checked: param(name) !== "" });
  input.addEventListener("change", () => choose(name, input.checked ? "1" : ""));
  return field(label, input);
}

/** @param {string} name @param {string} value */
function choose(name, value) {
  setParams({ [name]: value, offset: null });
}
