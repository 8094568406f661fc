// What a target's posts are about. Every row leads to its posts.

import { CLASSES, bar, legend, rankRow } from "../charts/bars.js";
import { h } from "../dom.js";
import { languageName, moment, number, percent, signed, tone } from "../format.js";
import { t } from "../i18n.js";
import { amend, link } from "../route.js";
import { segmented } from "./controls.js";
import { panel } from "./layout.js";

const ORDERS = new Map([
  ["volume", (a, b) => b.texts - a.texts],
  ["sentiment", (a, b) => a.net - b.net],
]);

export function aspectsPanel(target, aspects, order = "volume") {
  const most = Math.max(...aspects.map((aspect) => aspect.texts));
  const rows = aspects.toSorted(ORDERS.get(order)).map((aspect) =>
    rankRow(
      link("posts", { target, aspect: aspect.name, distinct: "true" }),
      aspect.name,
      bar(
        CLASSES.sentiment.map((name) => [name, aspect[name]]),
        aspect.texts / most,
      ),
      h("span.muted", number(aspect.texts)),
      h(`span.${tone(aspect.net)}`, { title: t("net.sentiment") }, signed(aspect.net)),
    ),
  );
  const orders = segmented(
    t("order"),
    [...ORDERS.keys()].map((name) => [name, t(name)]),
    order,
    (value) => amend({ order: value }),
  );
  return panel(t("aspects"), orders, orNone(rows, "aspects.none"), rows.length && legend(CLASSES.sentiment));
}

export function phrasesPanel(target, { phrases, rising_since: since }, until) {
  const most = Math.max(...phrases.map((phrase) => phrase.after));
  const rows = phrases.map(({ name, before, after }) =>
    rankRow(
      link("posts", { target, q: `"${name}"`, range: null, since, until }),
      name,
      bar(
        [
          ["earlier", before],
          ["rise", after - before],
        ],
        after / most,
      ),
      h("span.muted", `${percent(before)} →`),
      h("span", percent(after)),
    ),
  );
  return panel(t("phrases"), rows.length && t("phrases.since", { time: moment(since) }), orNone(rows, "phrases.none"));
}

export function amplifiedPanel(target, amplified) {
  const rows = amplified.map(({ text, copies, post }) =>
    h(
      "a.copied",
      { href: link("posts", { target, text }) },
      h("b", `×${number(copies)}`),
      h("span.words", { lang: post.lang, dir: "auto" }, post.text),
    ),
  );
  return panel(t("amplified"), t("amplified.hint"), orNone(rows, "amplified.none"));
}

export function splitPanel(target, { platforms, languages }, address) {
  const rows = [
    ["source", platforms],
    ["lang", languages],
  ].flatMap(([field, parts]) => {
    const total = Object.values(parts).reduce((sum, part) => sum + part.posts, 0);
    const named = Object.entries(parts).filter(([name, part]) => name !== "plain" || part.posts < total);
    return named.map(([name, part]) =>
      rankRow(
        address({ target, [field]: name }),
        field === "lang" ? languageName(name) : name,
        bar([["earlier", 1]], part.posts / total),
        h("span.muted", number(part.posts)),
        part.enough
          ? h(`span.${tone(part.stance_net)}`, { title: t("net.stance") }, signed(part.stance_net))
          : h("span.muted", { title: t("too_few") }, "–"),
      ),
    );
  });
  return panel(t("split"), t("split.hint"), orNone(rows, "chart.empty"));
}

const orNone = (rows, message) => (rows.length ? h("div.rows", rows) : h("p.muted", t(message)));
