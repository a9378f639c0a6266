// The buttons that ban or erase a guest. Each asks for a reason first.

import { ask, askReason, go, h, playerName } from "./kit.js";

/** @typedef {{id: string, name: string | null}} Guest */

/** @param {Guest} guest */
export function ban(guest) {
  return change(guest, {
    submit: "Ban",
    title: "Ban this guest?",
    effect:
      "leaves every table and ranking, and can play no more. Only operators see their name, or the reason. You can lift a ban.",
    work: (reason) => ask("PUT", `${path(guest)}/ban`, { body: { reason } }),
    done: "The guest is banned.",
    danger: true,
  });
}

/** @param {Guest} guest */
export function liftBan(guest) {
  return change(guest, {
    submit: "Lift ban",
    title: "Lift this ban?",
    effect: "can play again. Their name and their places in rankings come back.",
    work: (reason) => ask("DELETE", `${path(guest)}/ban`, { query: { reason } }),
    done: "The ban is lifted.",
  });
}

/** @param {Guest} guest */
export function eraseName(guest) {
  return change(guest, {
    submit: "Erase name",
    title: "Erase this name for good?",
    effect:
      "loses this name everywhere. They keep their games, and may choose any name but this one or one that was reported. This cannot be undone.",
    work: (reason) => ask("DELETE", `${path(guest)}/name`, { query: { reason, seen: guest.name } }),
    done: "The name is erased.",
    danger: true,
  });
}

/** @param {Guest} guest */
export function eraseGuest(guest) {
  return change(guest, {
    submit: "Erase guest",
    title: "Erase this guest for good?",
    effect:
      "leaves every table, and loses their name and every device’s sign-in. Their games stay, with no name. This cannot be undone.",
    work: (reason) => ask("DELETE", path(guest), { query: { reason } }).then(() => go("#/guests")),
    done: "The guest is erased.",
    danger: true,
  });
}

/** @param {Guest} guest */
function path({ id }) {
  return `operator/guests/${id}`;
}

/** @param {Guest} guest @param {{effect: string} & Omit<Parameters<typeof askReason>[0], "text">} how */
function change({ name }, { effect, ...how }) {
  const onclick = () =>
    askReason({ text: [h("b", {}, name ? playerName(name) : "This guest"), " ", effect], ...how });
  return h("button", { class: how.danger && "danger", onclick }, `${how.submit}…`);
}
