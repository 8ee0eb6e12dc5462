// A list of suggestions, each a button that puts it in the poem.
import { element } from "./dom.js";
import { accept } from "./poem.js";
import { focusLine } from "./sheet.js";

export const DEGRADED = "The rewriter is down, so some lines are left out.";

/** `tag` gives a suggestion's small note, if it has one. */
export function verseList(suggestions, tag) {
  const item = (suggestion) => {
    const note = tag(suggestion);
    const onclick = () => {
      accept(suggestion);
      focusLine();
    };
    const title = `In the style of ${suggestion.poet}`;
    const small = note && element("small", { className: note }, note);
    return element("li", {}, element("button", { className: "verse", title, onclick }, suggestion.text, note && " ", small));
  };
  return element("ul", {}, ...suggestions.map(item));
}
