// Reading a chart by mouse, touch or keyboard: a cursor with a tooltip, picking a point, and dragging to zoom.

import { fill, h } from "../dom.js";

const DRAG_PX = 8;
const KEYS = { ArrowLeft: -1, ArrowRight: 1, PageDown: -10, PageUp: 10, Home: -Infinity, End: Infinity };

/** Returns the elements to lay over the chart. `plot()` gives its current scales. */
export function addCursor(chart, plot, points, { describe, onPick, onZoom }) {
  const rule = h("div.rule");
  const tip = h("div.tip", { "aria-live": "polite" });
  const brush = h("div.brush");
  let index = null;
  let press = null; // { x, index } at pointerdown

  const offset = (event) => {
    const x = event.clientX - chart.getBoundingClientRect().left;
    return Math.min(plot().right, Math.max(plot().left, x));
  };
  const nearest = (x) => {
    const distances = points.map((point) => Math.abs(plot().x(point.time) - x));
    return distances.indexOf(Math.min(...distances));
  };
  const isDrag = (event) =>
    press && onZoom && event.pointerType === "mouse" && Math.abs(offset(event) - press.x) > DRAG_PX;

  function moveTo(next) {
    if (next === index) return;
    index = next;
    chart.classList.toggle("reading", index !== null);
    if (index === null) return;
    const x = plot().x(points[index].time);
    rule.style.left = `${x}px`;
    fill(tip, describe(points[index]));
    const beside = x > chart.clientWidth / 2 ? x - tip.offsetWidth - 12 : x + 12;
    tip.style.left = `${Math.max(0, Math.min(beside, chart.clientWidth - tip.offsetWidth))}px`;
  }

  function release() {
    press = null;
    brush.style.width = "0";
  }

  const listeners = {
    pointerdown(event) {
      if (event.button === 0 && !event.target.closest("a")) press = { x: offset(event), index };
    },
    pointermove(event) {
      const x = offset(event);
      moveTo(event.target.closest("a") ? null : nearest(x));
      if (isDrag(event))
        Object.assign(brush.style, { left: `${Math.min(x, press.x)}px`, width: `${Math.abs(x - press.x)}px` });
    },
    pointerup(event) {
      if (!press) return;
      const x = offset(event);
      const tappedAgain = press.index !== null && Math.abs(plot().x(points[press.index].time) - x) < 2 * DRAG_PX;
      if (isDrag(event)) onZoom(...[Math.min(x, press.x), Math.max(x, press.x)].map(plot().x.invert));
      else if (event.pointerType === "mouse") onPick?.(points[nearest(x)]);
      else if (tappedAgain)
        onPick?.(points[press.index]); // a finger cannot hover, so its first tap only shows
      else moveTo(nearest(x));
      release();
    },
    pointercancel: release,
    pointerleave(event) {
      if (isDrag(event)) listeners.pointerup(event);
      release();
      if (event.pointerType === "mouse") moveTo(null);
    },
    keydown(event) {
      if (event.target !== chart) return;
      if (event.key === "Enter" && index !== null) onPick?.(points[index]);
      if (event.key === "Escape") moveTo(null);
      if (!(event.key in KEYS)) return;
      event.preventDefault();
      moveTo(Math.max(0, Math.min(points.length - 1, (index ?? points.length) + KEYS[event.key])));
    },
    blur: () => moveTo(null),
  };
  for (const [name, listener] of Object.entries(listeners)) chart.addEventListener(name, listener);
  return [brush, rule, tip];
}
