// The syllables, stresses and rhymes of the open poem's verses, from the gateway.
import { poem, subscribe } from "../poem/current.js";
import { versesOf } from "../poem/slots.js";
import { endWord } from "../poem/words.js";
import { MAX_TEXTS, ServiceError, call, clipped } from "../server/api.js";
import { keyEvents } from "../server/key.js";
import { RETRY_MILLISECONDS, pause } from "../timing.js";

const MAX_RHYMES = 200;
const MOST_LOOKUPS = 8;

/** By a verse's text: its scan, its rhyme `letter`, and `nearRhyme`, the word that it rhymes with only at a slant. */
let scans = new Map();
let latest = { key: "[]", done: Promise.resolve() };
/** By word: the words that rhyme with it fully. */
const fullRhymes = new Map();
let timer;

/** It has a "change" event. */
export const scanEvents = new EventTarget();

export const scanOf = (text) => scans.get(text);

/**
 * The gateway's letters join slant rhymes with full ones, and a scan has the sound of just one pronunciation.
 * So lines of one letter and two sounds rhyme at a slant, unless the rhyme dictionary says otherwise, as of "tears" and "years".
 */
function marked(texts, { scans: found, scheme }) {
  return new Map(
    texts.map((text, at) => {
      const first = scheme.indexOf(scheme[at]);
      const [word, firstWord] = [endWord(text), endWord(texts[first])];
      const isFull = found[at].rhyme === found[first].rhyme || word === firstWord || fullRhymes.get(firstWord)?.has(word);
      return [text, { ...found[at], letter: found[at].rhyme ? scheme[at] : "", nearRhyme: isFull ? undefined : firstWord }];
    }),
  );
}

async function lookUp(word) {
  const { rhymes } = await call("rhymes", { word, k: MAX_RHYMES });
  fullRhymes.set(word, new Set(rhymes.filter(({ rhyme }) => rhyme === "full").map((found) => found.word)));
}

async function scan(texts, key) {
  const reply = await call("scan", { texts: texts.map(clipped) });
  const doubtful = new Set([...marked(texts, reply).values()].map(({ nearRhyme }) => nearRhyme));
  await Promise.allSettled([...doubtful].filter((word) => word && !fullRhymes.has(word)).slice(0, MOST_LOOKUPS).map(lookUp));
  if (key !== latest.key) return;
  scans = marked(texts, reply);
  scanEvents.dispatchEvent(new Event("change"));
}

/** Settles once `scanOf` is current. The same text is scanned once, however many ask. */
export function scanPoem() {
  const texts = versesOf(poem.text).slice(0, MAX_TEXTS).map((verse) => verse.text);
  const key = JSON.stringify(texts);
  if (key !== latest.key && texts.length) {
    const done = scan(texts, key).catch((error) => {
      if (key === latest.key) latest = { key: "", done: Promise.resolve() };
      throw error;
    });
    latest = { key, done };
  }
  return latest.done;
}

function scanAfter(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(async () => {
    try {
      await scanPoem();
    } catch (error) {
      // The tools say what is wrong with the server.
      if (!(error instanceof ServiceError)) throw error;
      if (error.isTemporary) scanAfter(RETRY_MILLISECONDS);
    }
  }, milliseconds);
}

export function startScansion() {
  subscribe(() => scanAfter(pause()));
  keyEvents.addEventListener("entered", () => scanAfter(0));
}
