// What a view shows while it has nothing else to show.

import { h } from "../dom.js";
import { t } from "../i18n.js";

export function loadingState() {
  return h(
    "div.cards",
    { role: "status", "aria-label": t("loading") },
    [1, 2, 3].map(() => h("div.panel.skeleton")),
  );
}

export function emptyState(title, hint, ...actions) {
  return h("div.state", h("h2", title), h("p.muted", hint), actions);
}

export function reason(error) {
  const known = { 0: "error.offline", 404: "error.missing.hint" }[error.status];
  return known ? t(known) : error.message;
}

export function errorState(error, retry) {
  if (error.status === undefined) console.error(error);
  return emptyState(
    t(error.status === 404 ? "error.missing" : "error.title"),
    reason(error),
    h("div.controls", h("button", { onclick: retry }, t("retry")), h("a.button", { href: "#/" }, t("error.home"))),
  );
}
