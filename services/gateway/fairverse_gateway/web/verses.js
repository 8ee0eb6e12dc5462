// A list of suggestions, each a button that puts it in the poem.
import { element } from "./dom.js";
import { accept } from "./poem.js";
import { focusLine } from "./sheet.js";

export const DEGRADED = "The rewriter is down, so some lines are left out.";

export function verseItem(suggestion, note, { className = "", completes = false } = {}) {
  const onclick = () => {
    accept(suggestion, completes);
    focusLine();
  };
  const title = `In the style of ${suggestion.poet}`;
  const small = note && element("small", { className }, note);
  return element("li", {}, element("button", { className: "verse", title, onclick }, suggestion.text, note && " ", small));
}

/** `tag` gives a suggestion's small note, if it has one. */
export function verseList(suggestions, tag) {
  return element("ul", {}, ...suggestions.map((found) => verseItem(found, tag(found), { className: tag(found) })));
}
