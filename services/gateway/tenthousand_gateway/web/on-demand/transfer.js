// Takes a transfer code, and makes this device play as the guest who asked for it.

import { Problem } from "../api/client.js";
import { become, guest, myName } from "../api/guest.js";
import { ask } from "../api/http.js";
import { action, refusal } from "../ui/controls.js";
import { confirmed } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { plainText } from "../ui/links.js";
import { go, show } from "../ui/router.js";
import { showMessage } from "../ui/shell.js";
import { nameInText } from "../ui/words.js";

const CODE_LENGTH = 16;
const CODE_IN_A_LINK = new RegExp(`#([a-z0-9]{${CODE_LENGTH}})`, "i");
const PATH_ON_THIS_SITE = /^\/\w[\w/?=&-]*$/;

/**
 * A link's code is used only after a tap, since the link may be a stranger's, and a chat app may
 * run this page to make a preview.
 * @type {Page}
 */
export function transfer(root) {
  const linked = codeIn(location.hash) || history.state?.linked; // the state survives a redraw
  history.replaceState({ linked }, "", location.pathname + location.search);
  const then = new URLSearchParams(location.search).get("then") ?? "";
  const next = PATH_ON_THIS_SITE.test(then) ? then : "/";

  const input = h("input", {
    id: "transfer-code",
    value: linked,
    autocomplete: "off",
    autocapitalize: "characters",
    spellcheck: "false",
    enterkeyhint: "go",
    onkeydown: (event) => event.key === "Enter" && bring.click(),
  });
  const problem = refusal(input);
  const redeem = async () => {
    try {
      await becomeGuestOf(codeIn(input.value));
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      problem.say(error.message);
      return input.focus();
    }
    go(next, { replace: true });
    showMessage(`You now play here as ${nameInText(myName() || null)}.`);
  };
  const bring = action("Bring my games here", redeem, { class: "primary" });
  show(
    root,
    "Bring your games here",
    h(
      "p",
      {},
      linked
        ? "Go on only if you made this link yourself. You will play here as whoever made it."
        : "Open the game where you played before. In its Settings, choose “Move to another device”. Then scan the QR code, or enter the code or link here.",
    ),
    h(
      "div",
      { class: "card stack" },
      h("label", { for: "transfer-code" }, "Code or link"),
      input,
      problem.element,
    ),
    bring,
    h("a", { class: "button plain", href: next }, "Not now"),
  );
}

/** A link may have other words around it. @param {string} text a code or a link */
function codeIn(text) {
  const plain = plainText(text);
  return CODE_IN_A_LINK.exec(plain)?.[1] ?? plain.replace(/[^a-z0-9]/gi, "");
}

/** @param {string} code */
async function becomeGuestOf(code) {
  if (code.length !== CODE_LENGTH) {
    throw new Problem("invalid", `A code has ${CODE_LENGTH} letters and digits.`);
  }
  /** @type {Guest} */
  const arriving = await ask("POST", "guests/transfer", { body: { code } });
  if (guest() && guest()?.id !== arriving.id) {
    const [old, fresh] = [myName(), arriving.name].map((name) => nameInText(name || null));
    const text = `You play here as ${old}. If you switch to ${fresh}, this browser loses the seats and games that it has now.`;
    if (!(await confirmed("Switch player?", text, "Switch", "Cancel"))) {
      throw new Problem("declined", "Nothing has changed. To switch after all, get a new code.");
    }
  }
  become(arriving);
}
