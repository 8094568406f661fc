// The bar at the top, with the switches for language and theme.

import { h, svg } from "../dom.js";
import { t } from "../i18n.js";
import { choose, language, theme } from "../preferences.js";

const LOGO = "M5 10l4-2.5 3.5 2L16 16.5l3-1.5";
const MOON = "M20 14.5A8 8 0 0 1 9.5 4 8 8 0 1 0 20 14.5z";
const SUN =
  "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM12 2v2m0 16v2M2 12h2m16 0h2M5 5l1.4 1.4m11.2 11.2L19 19M19 5l-1.4 1.4M6.4 17.6L5 19";

export function header(redraw, navigation, status) {
  const [chinese, dark] = [language() === "zh", theme() === "dark"];
  const switchTo = (name, value) => () => {
    choose(name, value);
    redraw();
  };
  return h(
    "div.top",
    h("span.brand", icon(LOGO), "Stancewatch"),
    navigation,
    h(
      "div.switches",
      status,
      h(
        "button.quiet",
        { lang: chinese ? "en" : "zh", onclick: switchTo("language", chinese ? "en" : "zh") },
        chinese ? "English" : "中文",
      ),
      h(
        "button.quiet",
        { "aria-label": t(dark ? "theme.light" : "theme.dark"), onclick: switchTo("theme", dark ? "light" : "dark") },
        icon(dark ? SUN : MOON),
      ),
    ),
  );
}

export function icon(d) {
  return svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d }));
}
