// Rhyme words for the line that the cursor is in, or for a word that the writer looks up.
import { button, byId, element } from "../elements.js";
import { poem } from "../poem/current.js";
import { cursorSlot } from "../poem/slots.js";
import { endWord } from "../poem/words.js";
import { call, clipped } from "../server/api.js";
import { insertWord } from "../sheet/editor.js";
import { chosenPoets } from "../sheet/poets.js";
import { TYPING_MILLISECONDS, pause } from "../timing.js";
import { Section } from "./section.js";

const WORDS = 60;
const KINDS = { full: "Full rhymes", slant: "Near rhymes" };
const input = byId("rhyme-word");

/** The word that the form has this line rhyme with, or else the last one written. */
function lineWord() {
  const { partners, text, above } = cursorSlot(poem);
  return [partners[0], text, above.at(-1)].filter(Boolean).map(endWord).find(Boolean);
}

const word = () => input.value.trim() || lineWord();

function group(kind, words) {
  const own = words.filter(({ rhyme }) => rhyme === kind);
  const item = (found) => element("li", {}, button(found.word, () => insertWord(found.word), { className: "offer word" }));
  return own.length ? [element("h2", {}, KINDS[kind]), element("ul", { className: "words" }, ...own.map(item))] : [];
}

async function load(signal) {
  if (!word()) return { nodes: [], status: "Write a line, or type a word here, to see its rhymes." };
  if (!endWord(word())) return { nodes: [], status: "Only an English word can be rhymed." };
  const { rhymes: words } = await call("rhymes", { word: clipped(word()), k: WORDS, poets: await chosenPoets() }, signal);
  const status = words.length ? `Rhymes for “${word()}”. The one that you choose goes in at the cursor.` : `No rhyme for “${word()}” was found.`;
  return { nodes: Object.keys(KINDS).flatMap((kind) => group(kind, words)), status };
}

export const rhymes = new Section(byId("rhymes"), {
  key: () => [word(), poem.settings.poets],
  prepare: () => (input.placeholder = lineWord() ?? "a word"),
  pause: () => (input.value ? TYPING_MILLISECONDS : pause()),
  load,
});

/** Turns back from a word that was looked up to the line's own. */
export function clearLookup() {
  input.value = "";
}

input.oninput = () => rhymes.follow();
