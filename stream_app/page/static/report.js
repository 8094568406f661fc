// The script of report.html: the page's charts, drawn from figures in the file itself.

import { fill, h } from "./dom.js";
import { number } from "./format.js";
import { t } from "./i18n.js";
import { alertDetails, alertSummary } from "./parts/alert.js";
import { measureSwitch } from "./parts/controls.js";
import { header } from "./parts/header.js";
import { describeFrame, heading, panel } from "./parts/layout.js";
import { emptyState } from "./parts/states.js";
import { targetCards } from "./parts/target-card.js";
import { applyPreferences } from "./preferences.js";

const figures = JSON.parse(document.getElementById("figures").textContent);
const byTarget = (line) => ({ ...line, alerts: figures.alerts.filter((alert) => alert.target === line.target) });
let measure = "stance";

function draw() {
  applyPreferences();
  document.title = `Stancewatch · ${t("report.title")}`;
  fill(document.getElementById("top"), header(draw));
  const content = figures.targets.length ? report() : emptyState(t("report.empty"), t("report.empty.hint"));
  fill(document.getElementById("view"), content);
}

function report() {
  const [frame] = figures.targets;
  const choice = measureSwitch(measure, (value) => {
    measure = value;
    draw();
    document.querySelector("[aria-pressed=true]").focus();
  });
  const note = figures.more_alerts && t("alerts.newest", { count: number(figures.alerts.length) });
  const alerts = figures.alerts.map((alert, index) =>
    h("details.alert-fold", { open: index === 0 }, h("summary.alert-row", alertSummary(alert)), alertDetails(alert)),
  );
  return [
    heading(t("report.title"), describeFrame(frame), choice),
    targetCards(figures.targets.map(byTarget), frame, measure),
    panel(t("tab.alerts"), note, alerts.length ? alerts : h("p.muted", t("alerts.none"))),
    h("p.footnote", t("overview.footnote"), " ", t("report.serve"), " ", h("code", "stancewatch serve DIR")),
  ];
}

draw();
