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
const KINDS = ["stance_shift", "sentiment_shift", "volume_spike", "amplification"];

export async function alertsView(params, status) {
  const { target, kind, direction } = params;
  const { alerts } = await get("alerts", { target, kind, direction, limit: LIMIT, ...period(params, status) });
  const filter = (name, all, options) =>
    dropdown(t(name), [["", t(all)], ...options], params[name] ?? "", (value) => amend({ [name]: value }));
  const named = (name, values) => values.map((value) => [value, t(`${name}.${value}`)]);
  return [
    heading(
      t("tab.alerts"),
      t(alerts.length === LIMIT ? "alerts.newest" : "alerts.count", { count: String(alerts.length) }),
      filter("target", "targets.all", targetOptions(status)),
      filter("kind", "kind.any", named("kind", KINDS)),
      filter("direction", "direction.any", named("direction", ["down", "up"])),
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
