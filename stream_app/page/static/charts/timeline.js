// The charts over time. `line` is { target, points, alerts }, and `frame` is { since, until }.
// `actions` may have onPick(point), onZoom(since, until) and alertAddress(alert).

import { fill, h, svg } from "../dom.js";
import { compact, interval, number, signed, span, tone } from "../format.js";
import { t } from "../i18n.js";
import { addCursor } from "./cursor.js";
import { alertFlags, grid, netLabel, netLine, plainLine, volume } from "./layers.js";
import { linear, timeTicks, valueTicks } from "./scales.js";

export const DIMENSIONS = ["valence", "arousal", "dominance"];

const MARGIN = { left: 38, right: 10, top: 22, bottom: 24 };
const VOLUME_SHARE = 0.17; // of the height
const TICK_PX = 72;

/** A range that takes in zero and every interval of these lines, so that charts side by side share a scale. */
export function netRange(lines, measure) {
  const bounds = lines.flatMap((line) => line.points.filter((point) => point.enough).map((point) => point[measure]));
  const low = bounds.reduce((least, shares) => Math.min(least, shares.net_low), 0);
  const high = bounds.reduce((most, shares) => Math.max(most, shares.net_high), 0);
  return [Math.min(low, -0.2), Math.max(high, 0.2)];
}

export function netChart(line, frame, measure, actions = {}, range = netRange([line], measure)) {
  return timeline(line, frame, actions, {
    name: t(`net.${measure}`),
    range,
    label: netLabel,
    layers: (plot, points) => netLine(plot, points, measure),
    rows: ({ [measure]: shares }) => [
      tipRow(t(`net.${measure}`), h(`b.${tone(shares.net)}`, signed(shares.net))),
      tipRow(t("interval.name"), interval(shares)),
    ],
  });
}

export function vadChart(line, frame, actions = {}) {
  const values = line.points.filter((point) => point.enough).flatMap((point) => Object.values(point.vad));
  return timeline({ ...line, alerts: [] }, frame, actions, {
    name: t("vad"),
    range: [Math.min(2.8, ...values) - 0.05, Math.max(3.2, ...values) + 0.05],
    label: (value) => value.toFixed(1),
    layers: (plot, points) => DIMENSIONS.map((name) => plainLine(plot, points, name, (point) => point.vad[name])),
    rows: (point) => DIMENSIONS.map((name) => tipRow(t(name), point.vad[name].toFixed(2))),
  });
}

export function volumeChart(line, frame, actions = {}) {
  const points = line.points.map((point) => ({ ...point, enough: true }));
  return timeline({ ...line, points }, frame, actions, {
    name: t("volume"),
    range: [0, Math.max(10, ...points.map((point) => point.posts))],
    label: compact,
    layers: (plot, timed) => ["posts", "voices"].map((name) => plainLine(plot, timed, name, (point) => point[name])),
    rows: () => [],
    withoutStrip: true,
  });
}

function timeline(line, frame, actions, kind) {
  const points = line.points.map((point) => ({ ...point, time: Date.parse(point.end) }));
  const since = Date.parse(frame.since);
  const until = Math.max(Date.parse(frame.until), points.at(-1)?.time ?? -Infinity);
  const picture = svg("svg");
  const label = `${line.target}: ${kind.name}. ${t("chart.keys")}`;
  const chart = h(
    actions.onPick ? "div.chart.pickable" : "div.chart",
    { tabindex: 0, role: "group", "aria-label": label },
    picture,
  );
  let plot;

  function draw({ width, height }) {
    const strip = kind.withoutStrip ? 0 : Math.round(VOLUME_SHARE * height);
    const box = {
      left: MARGIN.left,
      right: width - MARGIN.right,
      top: MARGIN.top,
      bottom: height - MARGIN.bottom - strip,
    };
    const y = linear(kind.range, [box.bottom, box.top]);
    plot = { ...box, x: linear([since, until], [box.left, box.right]), y };
    const times = timeTicks(since, until, Math.max(1, (box.right - box.left) / TICK_PX));
    fill(
      picture,
      grid(plot, valueTicks(kind.range, 7), kind.label),
      since < until &&
        times.map(([time, text]) =>
          svg("text.tick", { x: plot.x(time), y: height - 6, "text-anchor": "middle" }, text),
        ),
      strip && volume(plot, points, strip),
      kind.layers(plot, points),
      alertFlags(plot, line.alerts, actions.alertAddress),
    );
  }

  const describe = (point) => [
    h("p.muted", span(point.start, point.end)),
    point.enough ? kind.rows(point) : h("p", t("too_few")),
    tipRow(t("posts"), number(point.posts)),
    tipRow(t("voices"), number(point.voices)),
    actions.onPick && h("p.muted", t("chart.pick")),
  ];
  if (points.length) chart.append(...addCursor(chart, () => plot, points, { describe, ...actions }));
  if (!points.some((point) => point.enough))
    chart.append(h("p.chart-note", t(points.length ? "chart.too_few" : "chart.empty")));
  const observer = new ResizeObserver(([{ contentRect }]) =>
    chart.isConnected ? draw(contentRect) : observer.disconnect(),
  );
  observer.observe(chart);
  return chart;
}

function tipRow(name, value) {
  return h("p.spread", h("span", name), h("span", value));
}
