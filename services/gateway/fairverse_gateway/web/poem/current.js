// The poem that this tab has open. It is saved at each edit, and follows the edits that other tabs make to it.
import { notify } from "../notices.js";
import { tabStore } from "../storage.js";
import { newPoem, titleOf } from "./format.js";
import * as library from "./library.js";

const OPEN_KEY = "fairverse.open";

const listeners = [];
/** The stored version that `poem` was last read from or written to. */
let record;

export let poem;
/** When it was, and whether it was a keystroke, so that another may be on its way. */
export let lastChange;

export const currentId = () => record.id;

export function subscribe(listener) {
  listeners.push(listener);
  listener();
}

function publish(isTyped = false) {
  lastChange = { time: performance.now(), isTyped };
  listeners.forEach((listener) => listener());
}

function become(next) {
  record = next;
  tabStore.set(OPEN_KEY, record.id);
}

export function open(next) {
  become(next);
  poem = next.poem;
  publish();
}

function saveAsCopy() {
  poem = { ...poem, title: `${titleOf(poem)} (copy)` };
  become(library.add(poem));
  notify("Another tab changed this poem at the same time. Both versions are in Poems, and this is the copy.");
}

export function edit(fields, isTyped = false) {
  poem = { ...poem, ...fields };
  const stored = library.read(record.id);
  if (stored && stored.raw !== record.raw) saveAsCopy();
  else record = library.write(record, poem);
  publish(isTyped);
}

export const editSettings = (fields) => edit({ settings: { ...poem.settings, ...fields } });

/** It is saved with the next edit. */
export function moveCursor(cursor) {
  poem = { ...poem, cursor };
  publish();
}

export const isBlank = () => !(poem.text + poem.title + poem.about).trim();

export const startNew = () => open(library.add(newPoem({ settings: poem?.settings ?? newPoem().settings })));

export function openLatest() {
  const latest = library.list().find((found) => found.poem && !found.isDeleted);
  if (latest) open(latest);
  else startNew();
}

/** Takes up the stored version of the open poem. Edits that it lacks are kept as a copy. */
export function reread() {
  const stored = library.read(record.id);
  if (!stored || stored.raw === record.raw) return;
  if (library.includesOwnEdits(stored, record)) {
    if (stored.isDeleted) notify("This poem was deleted in another tab. Writing in it brings it back.");
    record = stored;
    poem = { ...stored.poem, cursor: Math.min(poem.cursor, stored.poem.text.length) };
  } else {
    saveAsCopy();
  }
  publish();
}

export function startCurrent() {
  const adopted = library.adoptFormat1();
  const wanted = adopted ?? library.read(tabStore.get(OPEN_KEY));
  if (wanted?.problem) notify(`A saved poem could not be opened: ${wanted.problem}. It is kept in Poems.`);
  if (wanted?.poem && !wanted.isDeleted) open(wanted);
  else openLatest();
  addEventListener("storage", ({ key }) => library.isPoemKey(key) && reread());
  // A tab that was frozen, or in the back-forward cache, gets no storage events.
  for (const name of ["focus", "pageshow"]) addEventListener(name, reread);
}
