// What a chart draws. Each layer takes the plot, { x, y, left, right, top, bottom }, and returns SVG elements.

import { svg } from "../dom.js";
import { signed } from "../format.js";
import { alertTitle, alertTone } from "../parts/alert.js";

let gradients = 0;

export function grid(plot, ticks, label) {
  return ticks.map((value) => [
    svg(value === 0 ? "line.zero" : "line.grid", {
      x1: plot.left,
      x2: plot.right,
      y1: plot.y(value),
      y2: plot.y(value),
    }),
    svg("text.tick", { x: plot.left - 8, y: plot.y(value) + 4, "text-anchor": "end" }, label(value)),
  ]);
}

export const netLabel = (value) => signed(value, 1).replace("0.0", "0");

/** A net value with its interval: one colour above zero and another below. */
export function netLine(plot, points, measure) {
  const id = `sign-${gradients++}`;
  const paint = `url(#${id})`;
  const edge = (run, key) => run.map((point) => [plot.x(point.time), plot.y(point[measure][key])]);
  return [
    svg(
      "linearGradient",
      { id, gradientUnits: "userSpaceOnUse", x1: 0, x2: 0, y1: plot.y(0) - 2, y2: plot.y(0) + 2 },
      svg("stop.above", { offset: 0 }),
      svg("stop.below", { offset: 1 }),
    ),
    runs(points).map((run) => [
      svg("path.band", { d: `${path([...edge(run, "net_high"), ...edge(run, "net_low").reverse()])}Z` }),
      svg(run.length > 1 ? "path.line" : "path.line.lone", { d: path(edge(run, "net")), stroke: paint }),
    ]),
  ];
}

export function plainLine(plot, points, name, value) {
  return runs(points).map((run) =>
    svg(`path.line.${name}`, { d: path(run.map((point) => [plot.x(point.time), plot.y(value(point))])) }),
  );
}

/** Posts in each window, as a strip `height` tall under the plot. */
export function volume(plot, points, height) {
  if (!points.length) return [];
  const base = plot.bottom + height;
  const most = Math.max(1, ...points.map((point) => point.posts));
  const width = Math.min(
    10,
    Math.max(1, (0.7 * (plot.x(points.at(-1).time) - plot.x(points[0].time))) / points.length),
  );
  const bars = points.map(
    (point) => `M${plot.x(point.time).toFixed(1)},${base}v${(-(height - 8) * point.posts) / most}`,
  );
  return svg("path.volume", { d: bars.join(""), "stroke-width": width });
}

/** Each alert as a shaded stretch from when the change began to when it was detected, with a flag. */
export function alertFlags(plot, alerts, address) {
  const within = (time) => Math.min(plot.right, Math.max(plot.left, plot.x(Date.parse(time))));
  return alerts.toReversed().map((alert) => {
    const [start, end] = [within(alert.started_at), within(alert.detected_at)];
    const flag = [
      svg("title", alertTitle(alert)),
      svg("circle", { cx: start, cy: 9, r: 8 }),
      svg("path", { d: `M${start},5v4.5m0,3.2v.1` }),
    ];
    return svg(
      `g.flag.${alertTone(alert)}`,
      svg("rect", { x: start, width: end - start, y: plot.top, height: plot.bottom - plot.top }),
      svg("line", { x1: start, x2: start, y1: 9, y2: plot.bottom }),
      address ? svg("a", { href: address(alert), "aria-label": alertTitle(alert) }, flag) : svg("g", flag),
    );
  });
}

/** The stretches with enough voices. Elsewhere a line would claim more than is known, so it breaks. */
function runs(points) {
  const found = [[]];
  for (const point of points) {
    if (point.enough) found.at(-1).push(point);
    else found.push([]);
  }
  return found.filter((run) => run.length);
}

function path(corners) {
  return `M${corners.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join("L")}h0`; // h0 makes one corner a dot
}
