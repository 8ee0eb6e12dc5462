// The poem, its undo history, and its copy in the browser's storage.
import { notify } from "./dom.js";
import { FORMS, lineLimit } from "./forms.js";

const KEY = "fairverse.poem";
const FORMAT_VERSION = 1;
const MOST_UNDOS = 200;
const MILLISECONDS = { afterTyping: 500, afterOtherEdits: 100 };

const blank = () => ({
  format: FORMAT_VERSION,
  title: "",
  about: "", // A poem saved by 0.3.0 has none.
  lines: [{ text: "" }],
  current: 0,
  settings: { poets: null, form: "quatrains", scheme: "ABAB", syllables: 0, metre: "", mood: "", mark: false },
});

const listeners = [];
const past = [];
const future = [];
let lastEdit = null;
let lastAccepted = "";
let wasTyped = false;

export let poem = load();

function load() {
  let stored = null;
  try {
    stored = localStorage.getItem(KEY);
    if (stored === null) return blank();
    const found = JSON.parse(stored);
    const sound = found.format === FORMAT_VERSION && found.settings.form in FORMS && found.lines[found.current];
    if (sound && found.lines.every((line) => typeof line.text === "string")) return found;
  } catch {
    if (stored === null) return blank();
  }
  localStorage.setItem(`${KEY}.unreadable`, stored);
  notify(`The saved poem could not be opened. It is kept in this browser's storage as ${KEY}.unreadable.`);
  return blank();
}

function publish(isTyped = false) {
  wasTyped = isTyped;
  try {
    localStorage.setItem(KEY, JSON.stringify(poem));
  } catch {
    notify("This browser is not saving the poem. Download it before you leave.");
  }
  listeners.forEach((listener) => listener());
}

export function subscribe(listener) {
  listeners.push(listener);
  listener();
}

/** Edits in a row with the same `run`, such as typing in one line, are undone together. */
export function change(edit, run = null) {
  if (run === null || run !== lastEdit) past.push(structuredClone(poem));
  if (past.length > MOST_UNDOS) past.shift();
  future.length = 0;
  lastEdit = run;
  edit(poem);
  const { lines } = poem;
  if (!lines.length || (lines.at(-1).text && lines.length < lineLimit(poem.settings))) lines.push({ text: "" });
  poem.current = Math.max(0, Math.min(poem.current, lines.length - 1));
  publish(run !== null);
}

/** How long to wait before asking the server about the last edit: longer than the gap between two keys. */
export const pause = () => (wasTyped ? MILLISECONDS.afterTyping : MILLISECONDS.afterOtherEdits);

/** For what is not worth an undo step. */
export function adjust(edit) {
  edit(poem);
  publish();
}

function travel(from, to) {
  if (!from.length) return;
  to.push(poem);
  poem = from.pop();
  lastEdit = null;
  publish();
}

export const undo = () => travel(past, future);
export const redo = () => travel(future, past);
export const canUndo = () => past.length > 0;
export const canRedo = () => future.length > 0;
export const startAgain = () => change((own) => Object.assign(own, blank(), { settings: own.settings }));

/** Where a suggestion would go: the current line if it is empty, and otherwise the next. */
export const target = () => poem.current + (poem.lines[poem.current].text.trim() ? 1 : 0);

export const linesBefore = (at) => poem.lines.slice(0, at).map((line) => line.text.trim()).filter(Boolean);

/** The current line's text, unless a closing mark ends it or it was just accepted. */
export function openLine() {
  const text = poem.lines[poem.current].text.trim();
  return text === lastAccepted || /[.!?;:]["'”’)]*$/.test(text) ? "" : text;
}

/** A suggestion that `completes` the current line takes its place. */
export function accept({ text, poet }, completes = false) {
  const at = completes ? poem.current : target();
  lastAccepted = text;
  change((own) => {
    own.lines.splice(at, !completes && own.lines[at]?.text.trim() ? 0 : 1, { text, poet });
    own.current = own.lines[at + 1]?.text ? at : at + 1;
  });
}

// Another tab changed the poem. Without this, the next keystroke here would overwrite its work.
addEventListener("storage", (event) => {
  if (event.key !== KEY || event.newValue === null) return;
  past.push(poem);
  poem = load();
  listeners.forEach((listener) => listener());
});
