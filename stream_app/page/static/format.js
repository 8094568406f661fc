// Numbers and times, in the reader's language and time zone.

import { t } from "./i18n.js";
import { language } from "./preferences.js";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS = { s: 1000, m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };
const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const DATE = { month: "short", day: "numeric" };
const formats = new Map();

export const number = (value) => value.toLocaleString(language(), { maximumFractionDigits: 1 });
export const compact = (value) => value.toLocaleString(language(), { notation: "compact" });
export const percent = (share) => `${Math.round(100 * share)}%`;
export const interval = (shares) => t("interval", { low: signed(shares.net_low), high: signed(shares.net_high) });

export function languageName(code) {
  return /^[a-z]{2}$/.test(code) ? new Intl.DisplayNames(language(), { type: "language" }).of(code) : code;
}

export function signed(value, digits = 2) {
  const size = Math.abs(value).toFixed(digits);
  return Number(size) === 0 ? size : (value < 0 ? "−" : "+") + size;
}

/** The class that colours a net value. */
export const tone = (net) => (net >= 0.05 ? "up" : net <= -0.05 ? "down" : "level");

export const milliseconds = (duration) => parseInt(duration) * UNITS[duration.at(-1)];
export const duration = (name) => t(`duration.${name.at(-1)}`, { count: name.slice(0, -1) });
export const iso = (time) => new Date(time).toISOString().replace(/\.\d+Z$/, "Z");

export const clock = (time) => format(CLOCK).format(new Date(time));
export const day = (time) => format(DATE).format(new Date(time));
export const month = (time) => format({ year: "numeric", month: "short" }).format(new Date(time));
export const moment = (time) => `${date(time)} ${clock(time)}`;
export const span = (from, to) => `${moment(from)} – ${date(from) === date(to) ? clock(to) : moment(to)}`;

export function zone(time) {
  const parts = format({ timeZoneName: "short" }).formatToParts(new Date(time));
  return parts.find((part) => part.type === "timeZoneName").value;
}

function date(time) {
  const thisYear = new Date(time).getFullYear() === new Date().getFullYear();
  return format(thisYear ? DATE : { ...DATE, year: "numeric" }).format(new Date(time));
}

function format(options) {
  const key = language() + JSON.stringify(options);
  if (!formats.has(key)) formats.set(key, new Intl.DateTimeFormat(language(), options));
  return formats.get(key);
}
