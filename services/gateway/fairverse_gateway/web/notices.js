// The message at the foot of the poem, which says what has just happened.
import { button, byId } from "./elements.js";

const SHOWN_MILLISECONDS = 15_000;
let timer;

export const dismiss = () => byId("notice").replaceChildren();

/** With `undo`, the message has a button that calls it. */
export function notify(text, undo) {
  byId("notice").replaceChildren(text);
  if (undo) {
    const undoOnce = () => {
      dismiss();
      undo();
    };
    byId("notice").append(" ", button("Undo", undoOnce));
  }
  clearTimeout(timer);
  timer = setTimeout(dismiss, SHOWN_MILLISECONDS);
}
