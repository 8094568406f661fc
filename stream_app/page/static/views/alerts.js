// The list of alerts.

import { get } from "../api.js";
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { alertSummary } from "../parts/alert.js";
import { dropdown } from "../parts/controls.js";
import { heading } from "../parts/layout.js";
import { alertAddress, rangePicker, targetOptions } from "../parts/scope.js";
import { emptyState } from "../parts/states.js";
import { amend, period } from "../route.js";

const LIMIT = 200;

export async function alertsView(params, status) {
  const { alerts } = await get("alerts", { target: params.target, limit: LIMIT, ...period(params, status) });
  const targets = [["", t("targets.all")], ...targetOptions(status)];
  return [
    heading(
      t("tab.alerts"),
      t(alerts.length === LIMIT ? "alerts.newest" : "alerts.count", { count: String(alerts.length) }),
      dropdown(t("target"), targets, params.target ?? "", (target) => amend({ target })),
      rangePicker(params, status),
    ),
    alerts.length ? h("section.panel", alertRows(alerts)) : emptyState(t("alerts.none"), t("alerts.none.hint")),
  ];
}

export function alertRows(alerts) {
  return h(
    "div.rows",
    alerts.map((alert) => h("a.alert-row", { href: alertAddress(alert) }, alertSummary(alert))),
  );
}
