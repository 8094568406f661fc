// Asking for the token.

import { send } from "../api.js";
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { emptyState } from "../parts/states.js";

export function signInView(onSignedIn) {
  const input = h("input", {
    type: "password",
    required: true,
    autofocus: true,
    "aria-label": t("token"),
    autocomplete: "current-password",
  });
  const problem = h("p.down", { role: "alert" });

  async function submit(event) {
    event.preventDefault();
    try {
      await send("POST", "session", {}, { Authorization: `Bearer ${input.value.trim()}` });
      onSignedIn();
    } catch {
      problem.textContent = t("token.wrong");
    }
  }

  return emptyState(
    t("token.title"),
    t("token.hint"),
    h("form.controls", { onsubmit: submit }, input, h("button.primary", t("token.submit"))),
    problem,
  );
}
