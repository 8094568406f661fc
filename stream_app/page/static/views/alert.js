// One alert: before and after, what drove it, and the way to its posts.

import { get } from "../api.js";
import { legend } from "../charts/bars.js";
import { netChart, volumeChart } from "../charts/timeline.js";
import { h } from "../dom.js";
import { HOUR, iso, moment, tone, zone } from "../format.js";
import { t } from "../i18n.js";
import { alertFigure, alertTitle, driverRows, exampleQuotes, isShift } from "../parts/alert.js";
import { describeFrame, heading, panel } from "../parts/layout.js";
import { chartActions } from "../parts/scope.js";
import { during, link } from "../route.js";

export async function alertView({ id, window }, status) {
  const alert = await get("alert", { id });
  const { target } = alert;
  const [started, detected] = [alert.started_at, alert.detected_at].map(Date.parse);
  const series = await get("series", { target, window, ...surroundings(started, detected, status) });
  const line = { ...series, alerts: [alert] };
  const measure = alert.kind.replace("_shift", "");
  const posts = (filter) => link("posts", { target, ...during(started, detected + 1000), ...filter });
  const driverAddress = ({ kind, name }) => posts(kind === "aspect" ? { aspect: name } : { q: `"${name}"` });
  const side = (name) =>
    h(
      "div",
      h("span.muted", t(name)),
      h(`b.${isShift(alert) ? tone(alert[name]) : "level"}`, alertFigure(alert, name)),
    );
  return [
    heading(
      alertTitle(alert),
      `${t("alert.began", { time: moment(started) })} · ${t("alert.detected", { time: moment(detected) })} ${zone(detected)} · ${t(alert.severity)}`,
      h("a.button", { href: link("target", { target }) }, t("alert.open_target")),
      h("a.button.primary", { href: posts() }, t("read_posts")),
    ),
    h(
      "div.large",
      panel(
        t(`alert.unit.${alert.kind}`),
        describeFrame(line),
        h("div.before-after", side("before"), h("span.muted", { "aria-hidden": "true" }, "→"), side("after")),
        isShift(alert)
          ? netChart(line, line, measure, chartActions(target))
          : [volumeChart(line, line, chartActions(target)), legend(["posts", "voices"])],
      ),
    ),
    h(
      "div.columns",
      panel(t("drivers"), t("drivers.hint"), h("div.rows", driverRows(alert, driverAddress))),
      panel(t("examples"), null, exampleQuotes(alert)),
    ),
  ];
}

/** Enough time on each side to show what was usual, as far as there is data. */
function surroundings(started, detected, status) {
  const margin = Math.max(6 * HOUR, 6 * (detected - started));
  const since = Math.max(started - margin, Math.min(started, Date.parse(status.since) || started));
  const until = Math.min(detected + margin, Math.max(detected + 1000, Date.parse(status.until) || 0));
  return { since: iso(since), until: iso(until) };
}
