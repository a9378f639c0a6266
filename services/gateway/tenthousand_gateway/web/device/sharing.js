import { ask } from "../api/http.js";
import { h } from "../ui/dom.js";
import { showMessage } from "../ui/shell.js";
import { SITE } from "../ui/site.js";

/** The address at which other devices reach this server, or null if they cannot. */
export async function sharedSite() {
  if (!/^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname)) return SITE;
  return /** @type {string | null} */ ((await ask("GET", "address")).public_url);
}

/**
 * Uses the phone's share sheet if there is one, and otherwise the clipboard.
 * @param {string} text
 */
export async function share(text) {
  if (navigator.share && matchMedia("(pointer: coarse)").matches) {
    const closed = await navigator.share({ text }).then(
      () => true,
      (error) => error.name === "AbortError",
    );
    if (closed) return;
  }
  showMessage(
    (await copy(text)) ? "Copied. Paste it where you like." : `Please copy this: ${text}`,
  );
}

/** @param {string} text */
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Over plain HTTP there is no clipboard API, and only the old command works.
    const focused = /** @type {HTMLElement | null} */ (document.activeElement);
    const field = h("textarea", { class: "unseen", readonly: true }, text);
    (focused?.parentElement ?? document.body).append(field);
    field.select();
    const copied = document.execCommand("copy");
    field.remove();
    focused?.focus();
    return copied;
  }
}
