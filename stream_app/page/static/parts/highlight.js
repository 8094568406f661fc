// A post's text with its matches, aspects and opinion words marked.

import { h } from "../dom.js";
import { t } from "../i18n.js";

/** With `plain`, only the matches are marked: the model's reading must not sway a label. */
export function markedText(post, { target, plain = false } = {}) {
  const characters = [...post.text]; // offsets count code points; a JavaScript string counts UTF-16 units
  const marks = characters.map(() => null);
  const paint = (start, end, kind, title) => marks.fill({ kind, title }, start, end);

  const aspects = plain ? [] : post.aspects;
  for (const word of aspects.flatMap((aspect) => aspect.evidence)) {
    paint(word.start, word.end, `opinion.${word.score < 0 ? "negative" : "positive"}`, t("mark.opinion"));
  }
  for (const { start, end, sentiment } of aspects) {
    paint(start, end, `aspect.${sentiment.label}`, `${t("mark.aspect")}: ${t(sentiment.label)}`);
  }
  for (const score of post.targets.filter((each) => !target || each.target === target)) {
    for (const [start, end] of score.spans) paint(start, end, "match", `${t("mark.match")}: ${score.target}`);
  }

  const pieces = [];
  for (let start = 0, end = 1; start < characters.length; end++) {
    if (end < characters.length && marks[end] === marks[start]) continue;
    const [mark, text] = [marks[start], characters.slice(start, end).join("")];
    pieces.push(mark ? h(`mark.${mark.kind}`, { title: mark.title }, text) : text);
    start = end;
  }
  return h("p.words", { lang: post.lang, dir: "auto" }, pieces);
}

export function markLegend() {
  const marks = [
    ["match", "match"],
    ["aspect.neutral", "aspect"],
    ["opinion.negative", "opinion"],
  ];
  return h(
    "span.mark-legend",
    marks.map(([kind, name]) => h(`mark.${kind}`, t(`mark.${name}`))),
  );
}
