// The API key, and the dialog that asks for it.
import { byId } from "../elements.js";
import { tabStore } from "../storage.js";

const KEY = "fairverse.key";
const [dialog, input] = [byId("key-dialog"), byId("key")];

let isDeclined = false;
let asking = null;

/** It has an "entered" event, for each key that the writer gives. */
export const keyEvents = new EventTarget();

export const apiKey = () => tabStore.get(KEY);

/** Whether a key was given. Calls that are refused together share one dialog. */
export function askForKey() {
  return (asking ??= new Promise((resolve) => {
    byId("key-problem").textContent = apiKey() ? "That key is wrong. Check it, and enter it again." : "";
    input.value = dialog.returnValue = "";
    dialog.onclose = () => {
      // A header cannot hold other characters, and a pasted key may bring invisible ones. One with nothing left is wrong.
      const given = dialog.returnValue === "enter" && (input.value.replace(/[^ -~]/g, "").trim() || "?");
      [asking, isDeclined] = [null, !given];
      if (given) {
        tabStore.set(KEY, given);
        keyEvents.dispatchEvent(new Event("entered"));
      }
      resolve(Boolean(given));
    };
    dialog.showModal();
  }));
}

/** Whether there is now another key to try. Once the writer has cancelled, it does not ask unbidden. */
export const replaceKey = async (refused) => apiKey() !== refused || (!isDeclined && askForKey());
