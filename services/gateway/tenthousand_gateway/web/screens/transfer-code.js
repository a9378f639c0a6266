// Shows a transfer code, which lets one more device play as this guest.

import { ServerClock } from "../api/client.js";
import { askAsGuest } from "../api/guest.js";
import { share, sharedSite } from "../device/sharing.js";
import { action } from "../ui/controls.js";
import { CountDown } from "../ui/count-down.js";
import { openDialog } from "../ui/dialog.js";
import { h, svg } from "../ui/dom.js";
import { settle } from "../ui/settle.js";
import { SITE } from "../ui/site.js";

const QR_MARGIN = 4;

export async function openTransferCode() {
  const box = h("div", { class: "stack transfer" });
  await showNewCode(box);
  openDialog("Move to another device", box);
}

/** @param {HTMLElement} box */
async function showNewCode(box) {
  const reachable = await sharedSite();
  const site = reachable ?? SITE;
  /** @type {{code: string, expires_at: string, now: string, qr: string[]}} */
  const { code, expires_at, now, qr } = await askAsGuest("POST", "guests/me/transfer", {
    body: { origin: site },
  });
  const link = `${site}/transfer#${code}`;
  const clock = new ServerClock();
  clock.hear(now);
  const renew = action("Make a new code", () => showNewCode(box), { class: "plain" });
  const onZero = () =>
    box.replaceChildren(h("p", { role: "alert" }, "The code has expired."), renew);
  box.replaceChildren(
    h(
      "p",
      {},
      "Whoever uses this can play as you, so keep it to yourself. You can still play here.",
    ),
    reachable ? qrCode(qr) : h("p", { class: "quiet" }, "Only this computer can open the link."),
    h("p", { class: "transfer-code" }, code.replace(/.{4}\B/g, "$& ")),
    h("p", {}, "Works once. Expires in ", new CountDown({ onZero }).until(clock, expires_at), "."),
    h("p", { class: "link" }, link),
    action("Share link", () => share(link)),
    h(
      "p",
      { class: "quiet" },
      "To type the code, choose “Bring my games here” in the other device’s Settings.",
    ),
    renew,
  );
  settle(box);
}

/** @param {string[]} rows "1" is a dark square */
function qrCode(rows) {
  const size = rows.length + 2 * QR_MARGIN;
  const squares = rows.flatMap((row, y) =>
    [...row].map((bit, x) => (bit === "1" ? `M${x + QR_MARGIN} ${y + QR_MARGIN}h1v1h-1z` : "")),
  );
  return svg(
    "svg",
    { role: "img", "aria-label": "QR code of the link", viewBox: `0 0 ${size} ${size}` },
    svg("rect", { width: size, height: size, fill: "#fff" }),
    svg("path", { d: squares.join(""), "shape-rendering": "crispEdges" }),
  );
}
