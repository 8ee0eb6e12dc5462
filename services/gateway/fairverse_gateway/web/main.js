import { focusDesk, startDesk } from "./desk.js";
import { byId, notify } from "./dom.js";
import { copy, download } from "./export.js";
import { adjust, canRedo, canUndo, poem, redo, startAgain, subscribe, undo } from "./poem.js";
import { chosenPoets, startSettings } from "./settings.js";
import { focusLine, startSheet } from "./sheet.js";

function switchTheme() {
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  adjust(({ settings }) => (settings.theme = (settings.theme ?? preferred) === "dark" ? "light" : "dark"));
}

function newPoem() {
  startAgain();
  notify("A new sheet. Undo brings the last poem back.");
  focusLine();
}

for (const [id, action] of Object.entries({ undo, redo, copy, download, new: newPoem, theme: switchTheme })) {
  byId(id).onclick = action;
}

addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z") {
    (event.shiftKey ? redo : undo)();
    if (!["title", "about"].includes(event.target.id)) focusLine();
  } else if (event.altKey && event.code === "KeyS") {
    focusDesk();
  } else if (event.key === "Escape") {
    focusLine();
  } else {
    return;
  }
  event.preventDefault();
});

subscribe(() => {
  byId("undo").disabled = !canUndo();
  byId("redo").disabled = !canRedo();
  document.documentElement.dataset.theme = poem.settings.theme ?? "";
});
startSettings();
startSheet();
startDesk();
focusLine();
// The desk reports a server that is down, and asks again.
chosenPoets().catch(() => {});
