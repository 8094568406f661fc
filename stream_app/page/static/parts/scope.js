// Controls that say which time, window and target a view is about, and the way from a chart to its posts.

import { address } from "../api.js";
import { h } from "../dom.js";
import { duration, milliseconds, moment, span } from "../format.js";
import { t } from "../i18n.js";
import { amend, currentRoute, during, go, link } from "../route.js";
import { dropdown } from "./controls.js";

const RANGES = ["1h", "6h", "24h", "7d", "30d"];
const MIN_ZOOM_MS = 60_000;

export function rangePicker(params, status) {
  const stored = Date.parse(status.until) - Date.parse(status.since);
  const ranges = RANGES.filter((range) => milliseconds(range) < stored || range === params.range);
  const options = [
    ["", t("range.all")],
    ...ranges.map((range) => [range, t("range.last", { length: duration(range) })]),
  ];
  const { since, until } = params;
  const custom = !params.range && (since || until);
  if (custom)
    options.push(["custom", since && until ? span(since, until) : since ? `${moment(since)} –` : `– ${moment(until)}`]);
  const choose = (range) => amend({ range, since: null, until: null });
  return [
    dropdown(t("range"), options, custom ? "custom" : (params.range ?? ""), choose),
    custom && h("button", { onclick: () => choose(null) }, t("range.reset")),
  ];
}

export function windowPicker(params, status) {
  const lengths = status.windows.map((name) => [name, t("window.of", { length: duration(name) })]);
  return dropdown(t("window"), [["", t("window.auto")], ...lengths], params.window ?? "", (window) =>
    amend({ window }),
  );
}

export const targetOptions = (status) => status.targets.map(({ name }) => [name, name]);
export const alertAddress = (alert) => link("alert", { id: alert.id });

export function chartActions(target) {
  return {
    onPick: (point) => go(link("posts", { target, ...during(point.start, point.end) })),
    onZoom: (since, until) => {
      const { name } = currentRoute();
      const zoomed = during(since, Math.max(until, since + MIN_ZOOM_MS));
      if (name === "alert") go(link("target", { target, ...zoomed }));
      else amend(zoomed);
    },
    alertAddress,
  };
}

export function exportMenu(name, parameters) {
  const item = (form) =>
    h("a", { href: address(`export/${name}.${form}`, parameters), download: true }, t(`export.${form}`));
  return h("details.menu", h("summary.button", t(`export.${name}`)), h("div", item("csv"), item("jsonl")));
}

function closeMenus(event) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (event.type === "click" ? !menu.firstChild.contains(event.target) : event.key === "Escape") menu.open = false;
  }
}

addEventListener("click", closeMenus);
addEventListener("keydown", closeMenus);
