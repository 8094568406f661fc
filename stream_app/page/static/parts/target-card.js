// Targets side by side: where each stands, and how it got there.

import { shareBar } from "../charts/bars.js";
import { netChart, netRange } from "../charts/timeline.js";
import { h } from "../dom.js";
import { interval, moment, number, signed, tone } from "../format.js";
import { t } from "../i18n.js";

const ASPECTS = 5;

/** `links` may have address(target), aspectAddress(line, aspect) and, for the chart, actions(target). */
export function targetCards(lines, frame, measure, links = {}) {
  const range = netRange(lines, measure);
  const cards = lines.map((line) => {
    const name = h("bdi", line.target);
    return h(
      "section.panel.card",
      h(
        "div.panel-head",
        h("h2", links.address ? h("a", { href: links.address(line.target) }, name) : name),
        "posts" in line && h("span.muted", t("posts.count", { count: number(line.posts) })),
      ),
      standing(line, measure),
      netChart(alertsOf(line, measure), frame, measure, links.actions?.(line.target), range),
      h("div.card-aspects", aspectChips(line, links.aspectAddress)),
    );
  });
  return h("div.cards", cards);
}

/** What the last window talks about most, coloured by sentiment. */
function aspectChips(line, address) {
  return (line.last?.aspects ?? []).slice(0, ASPECTS).map(({ name, posts, net }) => {
    const title = `${t("posts.count", { count: number(posts) })} · ${t("net.sentiment")} ${signed(net)}`;
    return h(`${address ? "a" : "span"}.change.${tone(net)}`, { href: address?.(line, name), title }, h("bdi", name));
  });
}

/** The line with only the alerts that belong on this measure's chart. */
export function alertsOf(line, measure) {
  const other = measure === "stance" ? "sentiment_shift" : "stance_shift";
  return { ...line, alerts: line.alerts.filter((alert) => alert.kind !== other || alert.also?.length) };
}

/** The newest figure that has enough voices behind it, and how far it has moved over the period. */
export function standing({ points }, measure) {
  const sure = points.filter((point) => point.enough);
  if (!sure.length) {
    const count = points.at(-1)?.voices ?? 0;
    const voices = [t("voices.count", { count: number(count) }), count && ` · ${interval(points.at(-1)[measure])}`];
    return h("div.standing", h("div.figure", h("b.level", "–"), h("span.muted", t("too_few"), h("br"), voices)));
  }
  const last = sure.at(-1);
  const shares = last[measure];
  const name = last === points.at(-1) ? t(`net.${measure}`) : t("as_of", { time: moment(last.end) });
  return h(
    "div.standing",
    h(
      "div.figure",
      h(`b.${tone(shares.net)}`, signed(shares.net)),
      h("span.muted", name, h("br"), h("span", { title: t("interval.name") }, interval(shares))),
      change(sure, measure),
    ),
    shareBar(shares, measure),
  );
}

/** Against the period's median, which one thin window cannot skew. Coloured only beyond sampling noise. */
function change(points, measure) {
  const nets = points.map((point) => point[measure].net);
  const moved = nets.at(-1) - nets.toSorted((a, b) => a - b)[nets.length >> 1];
  const colour = Math.abs(moved) > 2 / Math.sqrt(points.at(-1).voices) ? tone(moved) : "level";
  return nets.length > 1 && h(`span.change.${colour}`, { title: t("change.hint") }, t("change", { by: signed(moved) }));
}
