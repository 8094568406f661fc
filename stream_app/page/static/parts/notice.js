// A strip at the foot of the window for a failure that should not replace the view.

import { t } from "../i18n.js";
import { reason } from "./states.js";

const strip = document.getElementById("notice");
let owner;

/** With no text, takes the notice down if it is still this topic's. */
export function showNotice(text, topic) {
  if (!text && topic !== owner) return;
  owner = topic;
  strip.textContent = text;
  strip.hidden = !text;
}

/** The result of a request that the reader asked for, or undefined once they have been told that it failed. */
export async function attempt(request) {
  try {
    const result = await request;
    showNotice(null, "action");
    return result;
  } catch (error) {
    showNotice(t("error.action", { reason: reason(error) }), "action");
  }
}

addEventListener("hashchange", () => showNotice(null, "action"));
