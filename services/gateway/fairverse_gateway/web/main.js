// Starts the composer, and binds the keys that work anywhere in it.
import { byId } from "./elements.js";
import { startCurrent } from "./poem/current.js";
import { focusEditor, redo, redrawMargins, startEditor, undo } from "./sheet/editor.js";
import { showPoems, startPoemList } from "./sheet/poem_list.js";
import { startPoets } from "./sheet/poets.js";
import { startSaving } from "./sheet/saving.js";
import { scanEvents, startScansion } from "./sheet/scansion.js";
import { startSettings } from "./sheet/settings.js";
import { startTheme } from "./theme.js";
import { focusTool, startPanel } from "./tools/panel.js";
import { startViewport } from "./viewport.js";

/** By the key's position, as Option with a letter types another on a Mac. */
const WITH_ALT = { KeyS: () => focusTool("lines"), KeyR: () => focusTool("rhymes"), KeyW: () => focusTool("rewrite"), KeyP: showPoems };

function actionFor({ key, code, altKey, ctrlKey, metaKey, shiftKey, target }) {
  if (key === "Escape") return focusEditor;
  if (altKey) return !ctrlKey && !metaKey && !shiftKey && WITH_ALT[code];
  // A text field has an undo of its own.
  if ((ctrlKey || metaKey) && !target.matches("input:not([type=checkbox])")) return { z: shiftKey ? redo : undo, y: redo }[key?.toLowerCase()];
}

addEventListener("keydown", (event) => {
  const action = !event.defaultPrevented && !event.isComposing && !document.querySelector("dialog[open]") && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});

byId("undo").onclick = undo;
byId("redo").onclick = redo;
for (const close of document.querySelectorAll("dialog .close")) close.onclick = () => close.closest("dialog").close();
scanEvents.addEventListener("change", redrawMargins);

startTheme();
startCurrent();
startEditor();
startSettings();
startPoets();
startSaving();
startPoemList();
startScansion();
startPanel();
startViewport();
focusEditor();
