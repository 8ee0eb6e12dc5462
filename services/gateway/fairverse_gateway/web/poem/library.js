// The poems in the browser's storage, each under a key of its own so that tabs do not share a write.
import { browserStore, randomId } from "../storage.js";
import { FormatError, parseJson, readPoem, serializable } from "./format.js";

const PREFIX = "fairverse.poems.";
export const FORMAT_1_KEY = "fairverse.poem";
const WRITERS_KEPT = 16;

/** Names this page in each poem's `saves`, a version vector that shows whose edits a stored poem holds. */
const writer = randomId();

export const isPoemKey = (key) => key === null || key.startsWith(PREFIX);

/** A record is {id, raw, poem, modified, isDeleted, saves}. One that cannot be read has `problem` for `poem`. */
export function read(id) {
  const raw = browserStore.get(PREFIX + id);
  if (raw === null) return null;
  try {
    const found = parseJson(raw);
    return { id, raw, poem: readPoem(found), modified: Number(found.modified) || 0, isDeleted: Boolean(found.deleted), saves: { ...found.saves } };
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    return { id, raw, problem: error.message, modified: 0 };
  }
}

/** The latest edited first. */
export function list() {
  const ids = browserStore.keys().filter(isPoemKey).map((key) => key.slice(PREFIX.length));
  return ids.map(read).filter(Boolean).sort((first, second) => second.modified - first.modified);
}

/** Stores `poem` as the version after `record`, and gives the new record. */
export function write({ id, saves = {} }, poem, { isDeleted = false, modified = Date.now() } = {}) {
  const { [writer]: count = 0, ...others } = saves;
  const next = Object.fromEntries([...Object.entries(others).slice(1 - WRITERS_KEPT), [writer, count + 1]]);
  const raw = JSON.stringify({ ...serializable(poem), modified, deleted: isDeleted, saves: next });
  browserStore.set(PREFIX + id, raw);
  return { id, raw, poem, modified, isDeleted, saves: next };
}

export const add = (poem) => write({ id: randomId() }, poem);

export const erase = (id) => browserStore.remove(PREFIX + id);

/** Whether `later` was written by a tab that had seen all this page's edits in `earlier`. */
export const includesOwnEdits = (later, earlier) => Boolean(later.poem) && (later.saves[writer] ?? 0) >= (earlier.saves[writer] ?? 0);

/** FNV-1a. */
const checksum = (text) => [...text].reduce((hash, letter) => Math.imul(hash ^ letter.codePointAt(0), 16777619) >>> 0, 2166136261);

/**
 * Moves the one poem that format 1 stored into the library, and gives its record.
 * The id comes from its content, so that two tabs that start together make one copy.
 */
export function adoptFormat1() {
  const raw = browserStore.get(FORMAT_1_KEY);
  if (raw === null) return null;
  const id = checksum(raw).toString(36);
  if (read(id) || browserStore.set(PREFIX + id, raw)) browserStore.remove(FORMAT_1_KEY);
  const record = read(id);
  return record.poem ? write(record, record.poem) : record;
}
