// The labelling queue: one post at a time, by keyboard.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { number } from "../format.js";
import { t } from "../i18n.js";
import { adaptPanel } from "../parts/adapt.js";
import { dropdown, segmented } from "../parts/controls.js";
import { markedText } from "../parts/highlight.js";
import { heading, panel } from "../parts/layout.js";
import { attempt } from "../parts/notice.js";
import { STANCES, byline, saveLabel } from "../parts/post.js";
import { exportMenu, targetOptions } from "../parts/scope.js";
import { emptyState } from "../parts/states.js";
import { amend } from "../route.js";

const BATCH = 30;
const MAX_BATCH = 200;

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.target.matches("input, select")) return;
  const buttons = [...document.querySelectorAll("[aria-keyshortcuts]")];
  buttons.find((button) => button.getAttribute("aria-keyshortcuts") === event.key.toUpperCase())?.click();
});

export async function labelView(params, status) {
  const target = params.target ?? status.targets[0].name;
  const kind = params.kind ?? "random";
  const [first, job] = await Promise.all([get("queue", { target, kind, limit: BATCH }), get("adapt")]);
  const tally = h("div.tally");
  const showCounts = (counts) =>
    fill(
      tally,
      Object.entries(counts).map(([name, count]) =>
        h("div", h("b", number(count)), h("span.muted", t(`label.${name}`))),
      ),
    );
  const chooseTarget = (value) => {
    document.activeElement.blur(); // or the keys would go to the list of targets
    amend({ target: value });
  };
  showCounts(first.labels);
  return [
    heading(
      t("tab.label"),
      t(`label.${kind}.hint`),
      dropdown(t("target"), targetOptions(status), target, chooseTarget),
      segmented(
        t("label.queue"),
        ["random", "uncertain"].map((name) => [name, t(`label.${name}`)]),
        kind,
        (value) => amend({ kind: value }),
      ),
    ),
    h(
      "div.workbench",
      queue(target, kind, first.posts, showCounts),
      h("div.side", panel(t("label.counts"), exportMenu("labels"), tally), adaptPanel(job)),
    ),
  ];
}

function queue(target, kind, waiting, onCounts) {
  const stage = h("div.stage", { "aria-live": "polite" });
  const history = []; // { post, stance }, with no stance for a skip
  let turn = Promise.resolve();

  async function answer(stance) {
    const [post] = waiting;
    if (!post || (stance && !(await save(post, stance)))) return;
    history.push({ post: waiting.shift(), stance });
    if (!waiting.length) await refill();
  }

  async function undo() {
    const last = history.at(-1);
    if (!last || (last.stance && !(await save(last.post, null)))) return;
    waiting.unshift(history.pop().post);
  }

  async function save(post, stance) {
    const counts = await saveLabel(post, target, stance, kind);
    if (counts) onCounts(counts);
    return counts;
  }

  async function refill() {
    const name = (post) => `${post.source}:${post.id}`;
    const skipped = new Set(history.filter((step) => !step.stance).map((step) => name(step.post)));
    const next = await attempt(get("queue", { target, kind, limit: Math.min(MAX_BATCH, BATCH + skipped.size) }));
    waiting.push(...(next?.posts ?? []).filter((post) => !skipped.has(name(post))));
  }

  function showNext() {
    const [post] = waiting;
    fill(
      stage,
      post
        ? [byline(post), markedText(post, { target, plain: true })]
        : emptyState(t("label.done"), t("label.done.hint")),
    );
  }

  /** Steps run one after another, so that quick keys neither get lost nor label a post twice. */
  function button(kindOfButton, key, text, step) {
    const onclick = () => (turn = turn.then(step).then(showNext));
    return h(
      `button.${kindOfButton}`,
      { onclick, "aria-keyshortcuts": key },
      text,
      h("kbd", { "aria-hidden": "true" }, key),
    );
  }

  showNext();
  return panel(
    t("label.question", { target }),
    null,
    stage,
    h(
      "div.answers",
      STANCES.map((stance, index) => button(stance, `${index + 1}`, t(stance), () => answer(stance))),
    ),
    h(
      "div.controls.centred",
      button("quiet", "U", t("label.undo"), undo),
      button("quiet", "S", t("label.skip"), () => answer(null)),
    ),
  );
}
