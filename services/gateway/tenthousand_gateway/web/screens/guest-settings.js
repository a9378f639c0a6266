// The part of Settings that keeps, moves, downloads and erases this device's guest.

import { askAsGuest, eraseGuest, guest, isBanned } from "../api/guest.js";
import { saveFile } from "../device/files.js";
import { action } from "../ui/controls.js";
import { confirmed } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { currentPath } from "../ui/site.js";
import { openTransferCode } from "./transfer-code.js";

export function guestSettings() {
  const then = /^\/(table|join)\//.test(currentPath()) ? `?then=${currentPath()}` : "";
  const bring = h("a", { class: "button", href: `/transfer${then}` }, "Bring my games here");
  return h(
    "section",
    { class: "stack" },
    h("h3", {}, "Your name and games"),
    guest()
      ? [
          h("p", { class: "quiet" }, advice()),
          action("Move to another device", openTransferCode),
          bring,
          action("Download my data", download),
          isBanned()
            ? h("p", { class: "quiet" }, "While you are banned, only an operator can erase you.")
            : action("Erase me", erase),
        ]
      : [h("p", { class: "quiet" }, "You have not played in this browser yet."), bring],
  );
}

/**
 * A line for Home, where Safari would lose the guest or has not passed it to the installed app.
 * Only Safari has `standalone`, which says whether the game runs as that app.
 */
export function safariNote() {
  if (inSafariTab() && guest()) return h("p", { class: "quiet" }, advice());
  if (Reflect.get(navigator, "standalone") !== true || guest()) return null;
  return h("a", { class: "button plain", href: "/transfer" }, "Bring my games from Safari");
}

function inSafariTab() {
  return Reflect.get(navigator, "standalone") === false;
}

function advice() {
  return inSafariTab()
    ? "Safari forgets you after 7 days away. To keep your games, add this page to your Home Screen. Then choose “Move to another device” in Settings here, and paste the link there."
    : "There is no account, so clearing this browser’s data loses them. A second device keeps them safe.";
}

async function download() {
  const data = JSON.stringify(await askAsGuest("GET", "guests/me/export"), null, 2);
  saveFile("ten-thousand-my-data.json", "application/json", data);
}

async function erase() {
  const text =
    "You leave your tables, and lose your name, games and streak on every device. Your scores stay in past games, with no name. This cannot be undone.";
  if (await confirmed("Erase yourself?", text, "Erase", "Cancel")) await eraseGuest();
}
