// The choice between light and dark, which holds for every poem.
import { byId } from "./elements.js";
import { FORMAT_1_KEY } from "./poem/library.js";
import { browserStore } from "./storage.js";

const KEY = "fairverse.preferences";
const FORMAT = 1;

function stored(key) {
  try {
    return JSON.parse(browserStore.get(key));
  } catch {
    return null;
  }
}

function choose(theme) {
  document.documentElement.dataset.theme = theme;
  browserStore.set(KEY, JSON.stringify({ format: FORMAT, theme }));
}

function toggle() {
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  choose((document.documentElement.dataset.theme ?? preferred) === "dark" ? "light" : "dark");
}

/** It must run before the library takes in a poem of format 1, whose settings held the theme. */
export function startTheme() {
  const theme = stored(KEY)?.theme ?? stored(FORMAT_1_KEY)?.settings?.theme;
  if (theme) choose(theme);
  byId("theme").onclick = toggle;
}
