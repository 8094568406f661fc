// Suggested match terms and aspect categories for a target.

import { h } from "../dom.js";
import { t } from "../i18n.js";
import { copyable } from "./controls.js";
import { jobBox } from "./job.js";
import { panel } from "./layout.js";

export function discoverPanel(target, job) {
  const box = jobBox("discover", job, { target }, (found) => suggestions(target, found));
  return panel(t("discover.title"), null, h("p.muted", t("discover.hint")), box);
}

function suggestions(target, { match, query, phrases, categories }) {
  const groups = Object.entries(categories);
  if (!phrases.length && !groups.length) return h("p", t("discover.none"));
  const list = (terms) => `[${terms.map((term) => JSON.stringify(term)).join(", ")}]`; // JSON is YAML, safely quoted
  const yaml = [
    "targets:",
    `  - name: ${JSON.stringify(target)}`,
    `    match: ${list([...match, ...phrases])}`,
    ...(query ? [`    query: ${JSON.stringify(query)}`] : []),
    ...(groups.length ? ["categories:"] : []),
    ...groups.map(([name, terms]) => `  ${JSON.stringify(name)}: ${list(terms)}`),
  ];
  return h(
    "div.columns",
    h(
      "div.suggestions",
      phrases.length && [
        h("h3", t("discover.terms")),
        h(
          "span.chips",
          phrases.map((term) => h("bdi.chip", term)),
        ),
      ],
      groups.length && [
        h("h3", t("discover.categories")),
        groups.map(([name, terms]) => h("p", h("b", name), " ", h("span.muted", terms.slice(1).join(" · ")))),
      ],
    ),
    h("div", h("h3", t("discover.yaml")), copyable(yaml.join("\n"))),
  );
}
