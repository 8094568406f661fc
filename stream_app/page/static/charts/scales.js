// Mapping values to pixels, and choosing round ticks.

import { DAY, HOUR, MINUTE, clock, day, month } from "../format.js";

const STEPS = [
  ...[1, 2, 5, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR),
  ...[1, 2, 7, 14].map((days) => days * DAY),
];

export function linear([from, to], [start, end]) {
  const scale = (value) => start + ((value - from) / (to - from || 1)) * (end - start);
  scale.invert = (pixel) => from + ((pixel - start) / (end - start)) * (to - from);
  return scale;
}

/** Round values from `low` to `high`, about `count` of them. */
export function valueTicks([low, high], count) {
  const rough = (high - low || 1) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((each) => each >= rough);
  const [first, last] = [Math.ceil(low / step - 1e-9), Math.floor(high / step + 1e-9)];
  return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
}

/** [time, label] at round local times, at most `count` of them. */
export function timeTicks(since, until, count) {
  const step = STEPS.find((each) => (until - since) / each <= count);
  const at = new Date(since);
  at.setHours(0, 0, 0, 0);
  let advance = () => at.setMinutes(at.getMinutes() + step / MINUTE); // by the wall clock, for daylight saving
  if (!step) {
    const months = Math.ceil((until - since) / (30 * DAY) / count);
    at.setDate(1);
    advance = () => at.setMonth(at.getMonth() + months);
  }
  const ticks = [];
  for (; at <= until; advance()) {
    const label = !step ? month : step >= DAY || !(at.getHours() + at.getMinutes()) ? day : clock;
    if (at >= since) ticks.push([at.getTime(), label(at)]);
  }
  return ticks;
}
