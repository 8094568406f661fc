// The reader's language and theme: the browser's own, until they choose.

const chosen = {};

export const language = () => read("language") ?? (navigator.language.startsWith("zh") ? "zh" : "en");
export const theme = () => read("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

export function choose(name, value) {
  chosen[name] = value;
  try {
    localStorage.setItem(`stancewatch.${name}`, value);
  } catch {
    // Storage is refused in previews and some private windows; the choice then lasts until a reload.
  }
  applyPreferences();
}

export function applyPreferences() {
  document.documentElement.lang = language() === "zh" ? "zh-Hans" : "en";
  document.documentElement.style.colorScheme = read("theme") ?? "";
}

function read(name) {
  try {
    return chosen[name] ?? localStorage.getItem(`stancewatch.${name}`);
  } catch {
    return null;
  }
}
