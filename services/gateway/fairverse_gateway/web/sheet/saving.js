// Copying and downloading the open poem, and the warning when the browser does not store it.
import { byId, downloadFile } from "../elements.js";
import { notify } from "../notices.js";
import { isBlank, poem, subscribe } from "../poem/current.js";
import { asText, fileStem } from "../poem/files.js";
import { browserStore } from "../storage.js";

async function copy() {
  try {
    await navigator.clipboard.writeText(asText(poem));
    notify("Copied.");
  } catch {
    notify("This browser does not let the page copy. Download the poem instead.");
  }
}

export function warnIfUnsaved() {
  byId("unsaved").hidden = !browserStore.isFailing;
}

export function startSaving() {
  byId("copy").onclick = copy;
  byId("download").onclick = () => downloadFile(`${fileStem(poem.title)}.txt`, asText(poem), "text/plain");
  addEventListener("beforeunload", (event) => browserStore.isFailing && !isBlank() && event.preventDefault());
  subscribe(warnIfUnsaved);
}
