// Horizontal bars.

import { h } from "../dom.js";
import { percent } from "../format.js";
import { t } from "../i18n.js";

export const CLASSES = { stance: ["favor", "none", "against"], sentiment: ["positive", "neutral", "negative"] };

/** `parts` is [[class, size]]. The whole bar takes `share` of the width. */
export function bar(parts, share = 1) {
  const total = parts.reduce((sum, [, size]) => sum + size, 0);
  const pieces = parts.map(([name, size]) => size > 0 && h(`i.${name}`, { style: { flexGrow: size / total } }));
  return h("span.bar", { style: { width: percent(share) }, "aria-hidden": "true" }, pieces);
}

export function shareBar(shares, measure) {
  const names = CLASSES[measure];
  return h(
    "div.shares",
    bar(names.map((name) => [name, shares[name]])),
    legend(names, (name) => `${t(name)} ${percent(shares[name])}`),
  );
}

export function legend(names, label = t) {
  return h(
    "span.legend",
    names.map((name) => h("span", h(`i.${name}`), label(name))),
  );
}

/** One line of a ranking: a name, a bar and its figures. With an `href` it is a link. */
export function rankRow(href, name, picture, ...figures) {
  const cells = [h("bdi.name", { title: name }, name), h("span.track", picture), figures];
  return href ? h("a.rank", { href }, cells) : h("div.rank", cells);
}
