// Learning from the labels, and putting the result to use.

import { h } from "../dom.js";
import { number, percent } from "../format.js";
import { t } from "../i18n.js";
import { copyable } from "./controls.js";
import { jobBox } from "./job.js";
import { panel } from "./layout.js";

export function adaptPanel(job) {
  return panel(t("adapt.title"), null, h("p.muted", t("adapt.hint")), jobBox("adapt", job, {}, outcome));
}

function outcome({ model, reports, min_sampled }) {
  const flag = model && `--model ${/^[\w/.:\\-]+$/.test(model) ? model : `"${model}"`}`;
  return [
    reports.map((report) => targetReport(report, min_sampled)),
    model && h("div.use", h("h3", t("adapt.use")), h("p.muted", t("adapt.use.hint")), copyable(flag)),
  ];
}

function targetReport({ target, outcome, labels, sampled, before, after }, needed) {
  const row = (key) =>
    h("p.spread", h("span", t(`adapt.${key}`)), h("span", `${percent(before[key])} → `, h("b", percent(after[key]))));
  return h(
    "div.report",
    h(
      "p.spread",
      h("b", h("bdi", target)),
      h(`span.change.${outcome === "adapted" ? "up" : "level"}`, t(`adapt.${outcome}`)),
    ),
    after && ["accuracy", "macro_f1"].map(row),
    h("p.muted", t(`adapt.${outcome}.hint`, { labels: number(labels), sampled: number(sampled), needed })),
  );
}
