import { en } from "./locales/en.js";
import { zh } from "./locales/zh.js";
import { language } from "./preferences.js";

/** The message in the reader's language, with each {name} filled in. `key.one` is for a `count` of 1. */
export function t(key, values = {}) {
  const messages = language() === "zh" ? zh : en;
  const message = (values.count === "1" && messages[`${key}.one`]) || messages[key];
  return message.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}
