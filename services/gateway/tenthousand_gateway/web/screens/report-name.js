// Reporting another player's name to the operators.

import { askAsGuest } from "../api/guest.js";
import { action } from "../ui/controls.js";
import { confirmed } from "../ui/dialog.js";
import { icon } from "../ui/icons.js";
import { showMessage } from "../ui/shell.js";
import { nameInText } from "../ui/words.js";

/** @param {string} place Such as "tables/ID" or "daily/DAY". @param {string} name */
export function reportButton(place, name) {
  const shown = nameInText(name);
  const report = async () => {
    const text = `If the name “${shown}” is abusive, an operator can remove it. Its player is not told who reported it.`;
    if (!(await confirmed("Report this name?", text, "Report", "Cancel"))) return;
    await askAsGuest("POST", `${place}/reports`, { body: { name } });
    showMessage("Thank you. An operator will look at it.");
  };
  const label = `Report the name ${shown}`;
  return action(icon("flag"), report, { class: "round report", "aria-label": label, title: label });
}

/** Only another person's seat has one. @param {import("../api/table-link.js").TableLink} link @param {Seat} seat */
export function seatReportButton({ id, me }, { guest, name }) {
  return guest && name && guest !== me?.guest ? reportButton(`tables/${id}`, name) : null;
}
