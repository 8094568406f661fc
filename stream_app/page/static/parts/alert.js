// An alert in words: a line for lists, and its evidence.

import { bar, rankRow } from "../charts/bars.js";
import { h } from "../dom.js";
import { moment, number, percent, signed } from "../format.js";
import { t } from "../i18n.js";
import { icon } from "./header.js";

const ICONS = { down: "M5 7l5 5 3-3 6 7m0-5v5h-5", up: "M5 17l5-5 3 3 6-7m0 5V8h-5", busy: "M6 18v-4m6 4V6m6 12v-7" };

export const isShift = (alert) => alert.kind.endsWith("_shift");
export const alertTone = (alert) => (isShift(alert) ? alert.direction : "busy");

export function alertTitle(alert) {
  return t(`alert.${alert.kind}${isShift(alert) ? `.${alert.direction}` : ""}`, { target: alert.target });
}

/** `before` or `after`, in the unit of the alert's kind. */
export function alertFigure(alert, side) {
  return (isShift(alert) ? signed : alert.kind === "amplification" ? percent : number)(alert[side]);
}

export function alertSummary(alert) {
  const drivers = alert.drivers.slice(0, 4).map((driver) => h("bdi.chip", driver.name));
  return [
    h(`span.badge.${alertTone(alert)}`, icon(ICONS[alertTone(alert)])),
    h(
      "span.alert-words",
      h("b", alertTitle(alert), alert.severity === "critical" && h("span.critical", t("critical"))),
      h("span.muted", t("alert.began", { time: moment(alert.started_at) })),
    ),
    h("span.chips", drivers),
    h(
      "span.alert-change",
      { title: t(`alert.unit.${alert.kind}`) },
      h("span.muted", `${alertFigure(alert, "before")} → `),
      h(`b.${alertTone(alert)}`, alertFigure(alert, "after")),
    ),
  ];
}

export function alertDetails(alert) {
  return h(
    "div.columns.alert-details",
    h("div", h("h3", t("drivers")), driverRows(alert)),
    h("div", h("h3", t("examples")), exampleQuotes(alert)),
  );
}

export function driverRows(alert, address) {
  if (!alert.drivers.length) return h("p.muted", t("drivers.none"));
  return alert.drivers.map((driver) => {
    const picture = bar([[alertTone(alert), 1]], driver.share);
    return rankRow(
      address?.(driver),
      driver.name,
      picture,
      h("span.muted", t(`driver.${driver.kind}`)),
      h("span", percent(driver.share)),
    );
  });
}

export function exampleQuotes(alert) {
  if (!alert.examples.length) return h("p.muted", t("examples.none"));
  return alert.examples.map((example) => h("blockquote.words", { dir: "auto" }, example.text));
}
