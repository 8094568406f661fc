// Every target side by side, under what changed.

import { get } from "../api.js";
import { h } from "../dom.js";
import { number } from "../format.js";
import { t } from "../i18n.js";
import { isShift } from "../parts/alert.js";
import { measureSwitch, searchBox } from "../parts/controls.js";
import { describeFrame, heading, panel } from "../parts/layout.js";
import { chartActions, exportMenu, rangePicker, windowPicker } from "../parts/scope.js";
import { emptyState } from "../parts/states.js";
import { alertsOf, targetCards } from "../parts/target-card.js";
import { amend, during, link, period } from "../route.js";
import { alertRows } from "./alerts.js";

const PAGE = 12; // as the API sends them
const HEADLINES = 4;

export async function overviewView(params, status) {
  const time = period(params, status);
  const { window, q, offset } = params;
  const measure = params.measure === "sentiment" ? "sentiment" : "stance";
  const [overview, { alerts }] = await Promise.all([
    get("overview", { ...time, window, q, offset }),
    get("alerts", time),
  ]);
  const links = { address: (target) => link("target", { target }), aspectAddress, actions: chartActions };
  return [
    heading(
      t("tab.overview"),
      describeFrame(overview),
      (q || status.targets.length > PAGE) && searchBox(t("overview.find"), q, (value) => amend({ q: value })),
      measureSwitch(measure, (value) => amend({ measure: value })),
      rangePicker(params, status),
      windowPicker(params, status),
    ),
    alerts.length && headlines(alerts, measure),
    overview.total
      ? targetCards(overview.targets, overview, measure, links)
      : emptyState(t("overview.none"), t("overview.none.hint")),
    overview.total > PAGE && pager(Number(offset ?? 0), overview.total),
    h(
      "div.foot",
      h("p.footnote", t("overview.footnote"), " ", t("chart.hint")),
      exportMenu("aggregates", { ...time, window }),
    ),
  ];
}

function aspectAddress({ target, points }, aspect) {
  return link("posts", { target, aspect, ...during(points.at(-1).start, points.at(-1).end) });
}

/** This measure's alerts, falls first and then by size, with one of each target before any has a second. */
function headlines(alerts, measure) {
  const fitting = alertsOf({ alerts }, measure).alerts;
  const fell = (alert) => alert.direction === "down";
  const size = (alert) => (isShift(alert) ? Math.abs(alert.after - alert.before) : 0);
  const ranked = (fitting.length ? fitting : alerts).toSorted((a, b) => fell(b) - fell(a) || size(b) - size(a));
  const leads = ranked.filter((alert) => alert === ranked.find((other) => other.target === alert.target));
  const chosen = [...new Set([...leads, ...ranked])].slice(0, HEADLINES);
  return panel(t("overview.changed"), h("a", { href: link("alerts") }, t("overview.all_alerts")), alertRows(chosen));
}

function pager(offset, total) {
  const turn = (label, to) =>
    h("button", { disabled: to < 0 || to >= total, onclick: () => amend({ offset: to }) }, t(label));
  const place = t("overview.place", { from: offset + 1, to: Math.min(total, offset + PAGE), total: number(total) });
  return h(
    "div.controls.centred",
    turn("previous", offset - PAGE),
    h("span.muted", place),
    turn("next", offset + PAGE),
  );
}
