// The address holds the whole state of a view, as #/name?parameters, so that any view can be bookmarked or sent.

import { queryString } from "./api.js";
import { iso, milliseconds } from "./format.js";

const SHARED = ["range", "since", "until", "window"];

export function currentRoute() {
  const [, name, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  return { name: name || "overview", params: Object.fromEntries(new URLSearchParams(query)) };
}

/** The address of another view, over the same time unless `params` says otherwise. */
export function link(name, params = {}) {
  const current = currentRoute().params;
  const shared = Object.fromEntries(SHARED.map((key) => [key, current[key]]));
  return `#/${name}${queryString({ ...shared, ...params })}`;
}

export function go(address) {
  location.hash = address;
}

/** Change some parameters of the current view. */
export function amend(changes) {
  const { name, params } = currentRoute();
  go(link(name, { ...params, offset: null, ...changes }));
}

/** Parameters that select exactly this time. */
export const during = (since, until) => ({ range: null, since: iso(since), until: iso(until) });

/** The `since` and `until` to ask the API for. A range counts back from the newest data, so old files work too. */
export function period({ range, since, until }, status) {
  if (range && status.until) return { since: iso(Date.parse(status.until) - milliseconds(range)) };
  return { since, until };
}
