import { askAsGuest, guest } from "../api/guest.js";
import { ask } from "../api/http.js";
import { action, nameField } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { go, show } from "../ui/router.js";
import { SeatNames, listed } from "../ui/words.js";

/** @type {Page} */
export async function join(root, signal, code) {
  /** @type {View} */
  const { id, seats, phase, host, preset } = await ask("GET", `codes/${code}`, { signal });
  const path = `/table/${id}`;
  const seated = seats.some((seat) => seat.guest === guest()?.id);
  if (seated || phase === "ended" || phase === "closed") return go(path, { replace: true });

  const names = new SeatNames(seats, null);
  const company = h("p", {}, `At the table: ${listed(seats.map(({ seat }) => names.name(seat)))}.`);
  /** @type {Presets} */
  const { presets } = await ask("GET", "presets", { signal });
  const { most_seats, most_people } = presets[preset];
  const full =
    seats.length >= most_seats || seats.filter((seat) => seat.guest).length >= most_people;
  const watch = action(phase === "lobby" && !full ? "Just watch" : "Watch", async () =>
    go(path, { replace: true }),
  );
  if (phase !== "lobby") return show(root, "This game has started", company, watch);
  if (full) return show(root, "This table is full", company, watch);

  const sit = async () => {
    await askAsGuest("POST", `tables/${id}/commands`, { body: { type: "join" }, signal });
    go(path, { replace: true });
  };
  show(
    root,
    `Join ${names.whose(host ?? -1)} table`,
    h("div", { class: "card stack" }, company, nameField()),
    action("Take a seat", sit, { class: "primary" }),
    watch,
  );
}
