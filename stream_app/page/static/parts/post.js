// A post, with a row of buttons for each target that show the model's stance and correct it in one click.

import { send } from "../api.js";
import { h } from "../dom.js";
import { moment, percent } from "../format.js";
import { t } from "../i18n.js";
import { markedText } from "./highlight.js";
import { attempt } from "./notice.js";

export const STANCES = ["favor", "against", "none"];

export function postCard(post, target) {
  const scores = post.targets.filter((score) => !target || score.target === target);
  return h(
    "article.post",
    h("div", byline(post), markedText(post, { target })),
    h(
      "div.verdicts",
      scores.map((score) => verdict(post, score)),
    ),
  );
}

export function byline(post) {
  const tags = [post.source !== "plain" && post.source, post.repost && t("repost")].filter(Boolean);
  return h(
    "p.byline",
    post.author && h("bdi", post.author),
    h("time", { datetime: post.created_at }, moment(post.created_at)),
    tags.map((tag) => h("span.chip", tag)),
  );
}

/** Resolves to the target's label counts, or to undefined if it was not saved. A null stance withdraws the label. */
export async function saveLabel(post, target, stance, origin) {
  const saved = await attempt(send("PUT", "label", { source: post.source, id: post.id, target, stance, origin }));
  return saved?.labels;
}

function verdict(post, score) {
  let label = Object.hasOwn(post.labels, score.target) ? post.labels[score.target] : null;
  const caption = h("span.muted", { "aria-live": "polite" });
  const buttons = STANCES.map((stance) => h(`button.${stance}`, { onclick: () => choose(stance) }, t(stance)));

  async function choose(stance) {
    const next = stance === label ? null : stance;
    if (!(await saveLabel(post, score.target, next, "correction"))) return;
    label = next;
    update();
  }

  function update() {
    const guess = post.supported ? score.stance.label : null;
    const model = guess ? t("verdict.model", { share: percent(score.stance[guess]) }) : t("verdict.unsupported");
    caption.textContent = label ? t("verdict.yours") : model;
    STANCES.forEach((stance, index) => {
      buttons[index].setAttribute("aria-pressed", stance === label);
      buttons[index].classList.toggle("guess", stance === guess);
      buttons[index].title = t(stance === label ? "verdict.withdraw" : "verdict.correct");
    });
  }

  update();
  return h(
    "div.verdict",
    h("p.spread", h("bdi.name", score.target), caption),
    h("div.stances", { role: "group", "aria-label": t("label.question", { target: score.target }) }, buttons),
    score.matched_in === "quoted" && h("p.muted", t("verdict.quoted")),
  );
}
