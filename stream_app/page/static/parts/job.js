// A button that starts a job on the server, and the job's progress and outcome.

import { get, send } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { attempt } from "./notice.js";

const POLL_MS = 700;

/** `job` is its last known state. A job that was started with other `parameters` is not shown. */
export function jobBox(name, job, parameters, showResult) {
  const outcome = h("div.outcome", { "aria-live": "polite" });
  const start = async () => update((await attempt(send("POST", name, parameters))) ?? job);
  const button = h("button.primary", { onclick: start }, t(`${name}.start`));
  const box = h("div.job", button, outcome);

  function update(latest) {
    const state = Object.keys(parameters).every((key) => latest[key] === parameters[key]) && latest.state;
    const stillRunning = state === "running" && button.disabled;
    job = latest;
    button.disabled = state === "running";
    if (state === "running") setTimeout(poll, POLL_MS);
    if (stillRunning) return;
    fill(
      outcome,
      state === "running" && h("p.working", t(`${name}.running`)),
      state === "failed" && h("p.down", t("error.action", { reason: job.error })),
      state === "done" && showResult(job.result),
    );
  }

  async function poll() {
    if (box.isConnected) update((await attempt(get(name))) ?? job);
  }

  update(job);
  return box;
}
