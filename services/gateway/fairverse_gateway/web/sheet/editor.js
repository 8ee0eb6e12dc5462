// The poem's text, in CodeMirror, and the edits that the tools make to it.
import { byId } from "../elements.js";
import { dismiss, notify } from "../notices.js";
import { currentId, edit, moveCursor, poem, subscribe } from "../poem/current.js";
import { lineLimit, ruleFor } from "../poem/forms.js";
import * as cm from "../vendor/codemirror.js";
import { drawMargins, margins } from "./margins.js";

const UNDO_GROUP_MILLISECONDS = 2000;

/** Each poem that was open in this tab, so that it keeps its undo history. */
const states = new Map();
let view;
let shownId;
/** The credit for the suggestion that is being put in, to be saved with it. */
let newCredits = [];

/** Typing and deleting are never one undo step, so that undo brings back a line that was typed and then cleared. */
const wasDeleting = cm.StateField.define({
  create: () => false,
  update: (was, transaction) => (transaction.docChanged ? transaction.isUserEvent("delete") : was),
});
const joinToEvent = (transaction, isAdjacent) => isAdjacent && transaction.startState.field(wasDeleting) === transaction.isUserEvent("delete");

function report({ docChanged, selectionSet, state, transactions }) {
  const cursor = state.selection.main.head;
  if (transactions.some((transaction) => transaction.annotation(cm.Transaction.remote))) return;
  if (docChanged) {
    const isTyped = transactions.some((transaction) => transaction.isUserEvent("input.type") || transaction.isUserEvent("delete"));
    const credits = newCredits.length ? [...poem.credits, ...newCredits.splice(0)] : poem.credits;
    // An Undo in the notice would now take back the wrong edit.
    if (byId("notice").querySelector("button")) dismiss();
    edit({ text: state.doc.toString(), cursor, credits }, isTyped);
  } else if (selectionSet) {
    moveCursor(cursor);
  }
}

const extensions = [
  wasDeleting,
  cm.history({ newGroupDelay: UNDO_GROUP_MILLISECONDS, joinToEvent }),
  cm.keymap.of([
    { key: "Enter", run: cm.insertNewline, shift: cm.insertNewline },
    { key: "Alt-ArrowUp", run: cm.moveLineUp },
    { key: "Alt-ArrowDown", run: cm.moveLineDown },
    { key: "Mod-Shift-z", run: cm.redo, preventDefault: true },
    ...cm.historyKeymap,
    ...cm.standardKeymap,
  ]),
  cm.EditorView.lineWrapping,
  cm.EditorView.contentAttributes.of({ "aria-label": "Poem", spellcheck: "true", autocapitalize: "sentences", tabindex: "0" }),
  cm.EditorView.scrollMargins.of(() => ({ top: 24, bottom: 24 })),
  cm.EditorView.updateListener.of(report),
  cm.highlightActiveLine(),
  cm.placeholder("Write a first line, or take one that is offered"),
  margins,
];

/** The one change that turns `before` into `after`, so that the cursor and the history keep their places. */
function difference(before, after) {
  const shorter = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shorter && before[start] === after[start]) start++;
  while (end < shorter - start && before.at(-1 - end) === after.at(-1 - end)) end++;
  return { from: start, to: before.length - end, insert: after.slice(start, after.length - end) };
}

/** Shows the open poem, which another tab may have edited. */
function follow() {
  if (currentId() !== shownId) {
    states.set(shownId, view.state);
    shownId = currentId();
    view.setState(states.get(shownId) ?? cm.EditorState.create({ doc: poem.text, selection: { anchor: poem.cursor }, extensions }));
  }
  const shown = view.state.doc.toString();
  if (shown !== poem.text) {
    view.dispatch({ changes: difference(shown, poem.text), annotations: [cm.Transaction.remote.of(true), cm.Transaction.addToHistory.of(false)] });
  }
  if (view.state.selection.main.head !== poem.cursor) return moveCursor(view.state.selection.main.head);
  byId("undo").disabled = !cm.undoDepth(view.state);
  byId("redo").disabled = !cm.redoDepth(view.state);
  redrawMargins();
}

export const redrawMargins = () => drawMargins(view);

export const revealCursor = () => view.dispatch({ effects: cm.EditorView.scrollIntoView(view.state.selection.main.head) });

export function focusEditor() {
  view.focus();
  revealCursor();
}

function run(command) {
  command(view);
  focusEditor();
}

export const undo = () => run(cm.undo);
export const redo = () => run(cm.redo);

function replace(from, to, insert, cursor = from + insert.length) {
  view.dispatch({ changes: { from, to, insert }, selection: { anchor: cursor }, annotations: cm.isolateHistory.of("full") });
  focusEditor();
}

/** Changes the words of a verse, and keeps its indent. */
export function replaceVerse({ from, to }, text, credit) {
  newCredits = credit ? [credit] : [];
  replace(from + view.state.sliceDoc(from, to).search(/\S|$/), to, text);
}

/** The line breaks that lead up to the verse at `index`. */
const breaksBefore = (index) => (ruleFor(poem.settings, index).opensStanza ? "\n\n" : "\n");

/** Puts a line in a slot. At the end of the poem it adds the form's stanza breaks, and goes on to the next line. */
export function fillSlot(slot, text, credit) {
  newCredits = credit ? [credit] : [];
  const before = poem.text.slice(0, slot.to);
  if (slot.isLast) {
    const given = slot.text || !slot.index ? Infinity : before.slice(before.trimEnd().length).split("\n").length - 1;
    const lead = breaksBefore(slot.index).slice(given);
    const tail = slot.index + 1 < lineLimit(poem.settings) ? breaksBefore(slot.index + 1) : "";
    const indent = slot.text ? before.slice(slot.from).search(/\S/) : 0;
    replace(slot.from + indent, poem.text.length, lead + text + tail);
  } else if (slot.text) {
    replaceVerse(slot, text, credit);
  } else {
    replace(slot.from, slot.to, text, slot.from + text.length + (slot.isGapBelow ? 1 : 0));
  }
  if (slot.text && !credit?.own) notify(`Line ${slot.index + 1} was replaced.`, undo);
}

/** At the cursor, or in place of the selection, with a space on either side where one is needed. */
export function insertWord(word) {
  const { from, to } = view.state.selection.main;
  const before = /[^\s“‘"(-]/.test(view.state.sliceDoc(Math.max(0, from - 1), from)) ? " " : "";
  const after = /[\p{L}\p{N}]/u.test(view.state.sliceDoc(to, to + 1)) ? " " : "";
  replace(from, to, before + word + after);
}

export function startEditor() {
  view = new cm.EditorView({ parent: byId("editor") });
  subscribe(follow);
}
