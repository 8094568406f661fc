// Headings and panels.

import { h } from "../dom.js";
import { duration, span, zone } from "../format.js";
import { t } from "../i18n.js";

export function heading(title, subtitle, ...controls) {
  return h(
    "div.heading",
    h("div", h("h1", h("bdi", title)), subtitle && h("p.muted", subtitle)),
    h("div.controls", controls),
  );
}

export function panel(title, aside, ...content) {
  return h("section.panel", h("div.panel-head", h("h2", title), aside && h("span.muted", aside)), content);
}

export function describeFrame({ since, until, window }) {
  return window && `${span(since, until)} ${zone(until)} · ${t("window.trailing", { length: duration(window) })}`;
}
