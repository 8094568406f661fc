// Form controls. `options` are [value, label] pairs.

import { h } from "../dom.js";
import { t } from "../i18n.js";

export function segmented(name, options, value, onChange) {
  const buttons = options.map(([each, label]) =>
    h("button", { "aria-pressed": String(each === value), onclick: () => onChange(each) }, label),
  );
  return h("div.segmented", { role: "group", "aria-label": name }, buttons);
}

export function dropdown(name, options, value, onChange) {
  const items = options.map(([each, label]) => h("option", { value: each, selected: each === value }, label));
  return h("select", { "aria-label": name, onchange: (event) => onChange(event.target.value) }, items);
}

export function searchBox(name, value, onChange) {
  const input = h("input", { type: "search", value, placeholder: name, "aria-label": name, maxlength: 200 });
  const search = () => onChange(input.value.trim());
  input.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && search());
  input.addEventListener("input", () => !input.value && search());
  input.addEventListener("focus", () => input.setSelectionRange(input.value.length, input.value.length));
  return input;
}

export function measureSwitch(measure, onChange) {
  return segmented(
    t("measure"),
    ["stance", "sentiment"].map((name) => [name, t(name)]),
    measure,
    onChange,
  );
}

export function copyable(text) {
  const block = h("pre", { tabindex: 0 }, text);
  const copy = async (event) => {
    getSelection().selectAllChildren(block); // plain HTTP has no clipboard: the text is then ready for Ctrl-C
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(text);
    event.target.textContent = t("copied");
  };
  return h("div.copyable", block, h("button", { onclick: copy }, t("copy")));
}
