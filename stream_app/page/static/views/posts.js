// Reading, searching and correcting posts.

import { get } from "../api.js";
import { CLASSES } from "../charts/bars.js";
import { h } from "../dom.js";
import { number } from "../format.js";
import { t } from "../i18n.js";
import { dropdown, searchBox } from "../parts/controls.js";
import { markLegend } from "../parts/highlight.js";
import { heading } from "../parts/layout.js";
import { attempt } from "../parts/notice.js";
import { postCard } from "../parts/post.js";
import { exportMenu, rangePicker, targetOptions } from "../parts/scope.js";
import { emptyState } from "../parts/states.js";
import { amend, period } from "../route.js";

const FILTERS = ["target", "stance", "sentiment", "aspect", "lang", "source", "text", "distinct", "q"];
const REMOVABLE = ["aspect", "lang", "source", "text"]; // reached by a link, so they have no control of their own

export async function postsView(params, status) {
  const filter = { ...Object.fromEntries(FILTERS.map((name) => [name, params[name]])), ...period(params, status) };
  const first = await get("posts", filter);
  const count = number(first.total) + (first.total_is_capped ? "+" : "");
  return [
    heading(t("tab.posts"), t("posts.count", { count }), rangePicker(params, status), exportMenu("posts", filter)),
    filters(params, status),
    first.posts.length
      ? list(first, filter)
      : emptyState(t("posts.none"), t("posts.none.hint"), h("a.button", { href: "#/posts" }, t("posts.clear"))),
  ];
}

function filters(params, status) {
  const chooseTarget = (target) => amend(target ? { target } : { target, stance: null, sentiment: null, aspect: null });
  const byLabel = (measure) => {
    const options = [["", t(`${measure}.any`)], ...CLASSES[measure].map((name) => [name, t(name)])];
    return dropdown(t(measure), options, params[measure] ?? "", (value) => amend({ [measure]: value }));
  };
  const toggle = (event) => amend({ distinct: event.target.checked ? "true" : null });
  const removable = (name) =>
    h(
      "button.filter",
      { title: t("filter.remove"), onclick: () => amend({ [name]: null }) },
      t(`filter.${name}`),
      name !== "text" && h("bdi", `: ${params[name]}`),
    );
  return h(
    "div.controls.filters",
    searchBox(t("posts.search"), params.q, (q) => amend({ q })),
    dropdown(t("target"), [["", t("targets.all")], ...targetOptions(status)], params.target ?? "", chooseTarget),
    params.target && ["stance", "sentiment"].map(byLabel),
    h(
      "label.check",
      h("input", { type: "checkbox", checked: Boolean(params.distinct), onchange: toggle }),
      t("posts.distinct"),
    ),
    REMOVABLE.filter((name) => params[name]).map(removable),
  );
}

function list(first, filter) {
  const cards = h("div");
  const more = h("button", { onclick: loadMore }, t("posts.more"));
  let cursor;

  function append(page) {
    cards.append(...page.posts.map((post) => postCard(post, filter.target)));
    cursor = page.cursor;
    more.hidden = !cursor;
  }

  async function loadMore() {
    const from = cursor;
    const page = await attempt(get("posts", { ...filter, cursor: from }));
    if (page && from === cursor) append(page); // a double click asks twice
  }

  append(first);
  const guide = h("div.panel-head", markLegend(), h("span.muted", t("posts.hint")));
  return [h("section.panel", guide, cards), h("div.controls.centred", more)];
}
