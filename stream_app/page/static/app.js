// Shows the view that the address names, and keeps it up to date.

import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { t } from "./i18n.js";
import { header } from "./parts/header.js";
import { showNotice } from "./parts/notice.js";
import { emptyState, errorState, loadingState } from "./parts/states.js";
import { applyPreferences } from "./preferences.js";
import { currentRoute, link } from "./route.js";
import { alertView } from "./views/alert.js";
import { alertsView } from "./views/alerts.js";
import { labelView } from "./views/label.js";
import { overviewView } from "./views/overview.js";
import { postsView } from "./views/posts.js";
import { signInView } from "./views/sign-in.js";
import { targetView } from "./views/target.js";

// A live view is drawn again as data arrives. The others hold still while they are being read.
const VIEWS = new Map([
  ["overview", { render: overviewView, tab: "overview", live: true }],
  ["target", { render: targetView, tab: "overview", live: true }],
  ["alerts", { render: alertsView, tab: "alerts", live: true }],
  ["alert", { render: alertView, tab: "alerts", live: true }],
  ["posts", { render: postsView, tab: "posts" }],
  ["label", { render: labelView, tab: "label" }],
]);
const TABS = ["overview", "alerts", "posts", "label"];
const POLL_MS = 2000;
const LIVE_FOR_MS = 15_000;
const FOCUSABLE = "a, button, input, select, summary, [tabindex]";

const main = document.getElementById("view");
const top = document.getElementById("top");
const pulse = h("span.pulse", { hidden: true });
let turn = 0;
let shown = {}; // { name, revision, live }
let heard = {}; // { revision, at }

async function show() {
  const mine = ++turn;
  const { name, params } = currentRoute();
  const view = VIEWS.get(name) ?? VIEWS.get("overview");
  let content, state;
  try {
    const status = await get("status");
    const empty = !status.targets.length;
    content = empty ? waiting() : await view.render(params, status);
    state = { revision: status.revision, live: view.live || empty };
  } catch (error) {
    content = error.status === 401 ? signInView(navigate) : errorState(error, navigate);
    state = { live: error.status === 0 }; // it comes back by itself when the server does
  }
  if (mine !== turn) return;
  const moved = shown.name !== name;
  keepingFocus(main, () => fill(main, content));
  main.removeAttribute("aria-busy");
  document.title = `${main.querySelector("h1, h2").textContent} · Stancewatch`;
  if (moved && shown.name) {
    scrollTo(0, 0);
    main.focus({ preventScroll: true });
  }
  shown = { name, ...state };
}

function navigate() {
  const current = VIEWS.get(currentRoute().name)?.tab;
  const target = currentRoute().params.target;
  const tabs = TABS.map((tab) => {
    const href = link(tab, { since: null, until: null, target: ["posts", "label"].includes(tab) ? target : null });
    return h("a", { href, "aria-current": tab === current && "page" }, t(`tab.${tab}`));
  });
  pulse.textContent = t("live");
  keepingFocus(top, () => fill(top, header(navigate, h("nav", tabs), pulse)));
  main.setAttribute("aria-busy", "true");
  show();
}

function keepingFocus(parent, redraw) {
  const index = [...parent.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
  redraw();
  parent.querySelectorAll(FOCUSABLE)[index]?.focus({ preventScroll: true });
}

function waiting() {
  return emptyState(
    t("waiting.title"),
    t("waiting.hint"),
    h("code", "stancewatch run posts.csv --target NAME --out DIR --serve"),
  );
}

/** Nothing moves under the pointer, a selection or a half-made choice. */
function isInUse() {
  const busy = "[aria-busy], .chart.reading, :is(input, select):focus, .chart:focus-visible, .menu[open], a:active";
  return document.querySelector(busy) || !getSelection().isCollapsed;
}

async function poll() {
  try {
    if (document.hidden) return;
    const { revision } = await get("status");
    if (revision !== heard.revision) heard = { revision, at: heard.revision === undefined ? 0 : Date.now() };
    pulse.hidden = Date.now() - heard.at > LIVE_FOR_MS;
    showNotice(null, "offline");
    if (shown.live && revision !== shown.revision && !isInUse()) await show();
  } catch (error) {
    pulse.hidden = true;
    if (error.status === 0) showNotice(t("error.offline"), "offline");
  } finally {
    setTimeout(poll, POLL_MS);
  }
}

applyPreferences();
fill(main, loadingState());
addEventListener("hashchange", navigate);
navigate();
poll();
