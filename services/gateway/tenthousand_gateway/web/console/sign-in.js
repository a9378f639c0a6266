import { Problem } from "../api/client.js";
import { h } from "../ui/dom.js";
import { setTitle } from "../ui/shell.js";
import { ask } from "./api.js";
import { field, form } from "./kit.js";
import { signIn } from "./session.js";
import { topBar } from "./shell.js";

const WRONG_TOKEN = "That is not an operator’s token. It may be mistyped, or revoked.";

/** The address stays as it is, so a link to a screen survives. @param {string} reason */
export function showSignIn(reason) {
  const token = h("input", {
    type: "password",
    name: "token",
    autocomplete: "current-password",
    required: true,
  });
  const card = h(
    "div",
    { class: "card stack" },
    h("h1", {}, "Sign in"),
    reason && h("p", { class: "banner warn", role: "alert" }, reason),
    form(
      { submit: "Sign in", work: () => tryToken(token.value.trim()) },
      // A password manager files the token under this name.
      h("input", { name: "username", autocomplete: "username", value: "operator", hidden: true }),
      field("Operator’s token", token),
    ),
    h("p", { class: "quiet" }, "To get a token, run this where the service runs:"),
    h("code", {}, "tenk admin operator add NAME"),
    h("p", { class: "quiet" }, "You stay signed in until you close this tab."),
  );
  document.body.replaceChildren(topBar(), h("main", { class: "sign-in" }, card));
  setTitle("Sign in · Console");
  token.focus();
}

/** @param {string} token */
async function tryToken(token) {
  // Other characters cannot be sent in a header.
  if (!/^[!-~]{1,200}$/.test(token)) throw new Problem("unauthenticated", WRONG_TOKEN);
  const { name } = await ask("GET", "operator/me", { token }).catch((problem) => {
    const isWrong = ["unauthenticated", "forbidden"].includes(problem.code);
    throw isWrong ? new Problem(problem.code, WRONG_TOKEN) : problem;
  });
  signIn(name, token);
}
