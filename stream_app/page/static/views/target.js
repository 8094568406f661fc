// One target: its stance, sentiment and emotion over time, and what its posts are about.

import { get } from "../api.js";
import { legend } from "../charts/bars.js";
import { DIMENSIONS, netChart, vadChart, volumeChart } from "../charts/timeline.js";
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { discoverPanel } from "../parts/discover.js";
import { describeFrame, heading, panel } from "../parts/layout.js";
import { chartActions, exportMenu, rangePicker, windowPicker } from "../parts/scope.js";
import { emptyState } from "../parts/states.js";
import { alertsOf, standing } from "../parts/target-card.js";
import { amplifiedPanel, aspectsPanel, phrasesPanel, splitPanel } from "../parts/topics.js";
import { during, link, period } from "../route.js";
import { alertRows } from "./alerts.js";

const ALERTS = 5;

export async function targetView(params, status) {
  const { target, window } = params;
  if (!status.targets.some(({ name }) => name === target)) {
    return emptyState(t("error.missing"), t("target.unknown"), h("a.button", { href: "#/" }, t("error.home")));
  }
  const scope = { target, ...period(params, status) };
  const [line, topics, discovery] = await Promise.all([
    get("series", { ...scope, window }),
    get("topics", scope),
    get("discover"),
  ]);
  const actions = chartActions(target);
  const chart = (measure) => [standing(line, measure), netChart(alertsOf(line, measure), line, measure, actions)];
  const last = line.points.at(-1);
  const more = line.alerts.length > ALERTS && h("a", { href: link("alerts", { target }) }, t("overview.all_alerts"));
  return [
    heading(
      target,
      describeFrame(line),
      rangePicker(params, status),
      windowPicker(params, status),
      h("a.button.primary", { href: link("posts", { target }) }, t("read_posts")),
    ),
    h("div.large", panel(t("stance"), t("chart.hint"), chart("stance"))),
    line.alerts.length && panel(t("tab.alerts"), more, alertRows(line.alerts.slice(0, ALERTS))),
    h("div.columns", aspectsPanel(target, topics.aspects, params.order), phrasesPanel(target, topics, scope.until)),
    h(
      "div.columns.stretch",
      panel(t("sentiment"), t("sentiment.hint"), chart("sentiment")),
      panel(t("vad"), legend(DIMENSIONS), vadChart(line, line, actions)),
    ),
    h(
      "div.columns.stretch",
      panel(t("volume"), legend(["posts", "voices"]), volumeChart({ ...line, alerts: [] }, line, actions)),
      last && splitPanel(target, line.last, (filter) => link("posts", { ...filter, ...during(last.start, last.end) })),
    ),
    amplifiedPanel(target, topics.amplified),
    discoverPanel(target, discovery),
    h("div.foot", h("p.footnote", t("overview.footnote")), exportMenu("aggregates", { ...scope, window })),
  ];
}
