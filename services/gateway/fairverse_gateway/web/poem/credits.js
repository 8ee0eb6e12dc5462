// Which lines came from a model. A credit follows its words, so it survives undo, cut and paste.
//
// A credit is {text, poet, own}: the line as it was taken, the poet in whose style it is (empty for a rewrite of
// the writer's line), and the writer's words that it began from, if any.
import { versesOf } from "./slots.js";
import { commonSubsequence, wordsOf } from "./words.js";

/** How many of the credit's words a line has. It is 0 unless the line is mostly those, with most that the model gave. */
function wordsKept(text, credit) {
  if (text === credit.text) return Infinity;
  const [line, taken] = [wordsOf(text), wordsOf(credit.text)];
  const kept = commonSubsequence(taken, line).map(([at]) => at);
  if (2 * kept.length <= taken.length || (2 * kept.length < line.length && kept.length < taken.length)) return 0;
  const writers = new Set(commonSubsequence(taken, wordsOf(credit.own)).map(([at]) => at));
  return 2 * kept.filter((at) => !writers.has(at)).length > taken.length - writers.size ? kept.length : 0;
}

/** For each credit, `wordsKept` by line, as every line is looked up at every keystroke. */
const known = new WeakMap();

/** By the text of each verse that has one, its credit. A credit goes to the verse most like it, and no other. */
export function creditsByVerse({ text, credits }) {
  const verses = versesOf(text).map((verse) => verse.text);
  const best = new Map();
  for (const credit of credits) {
    const before = known.get(credit);
    const kept = new Map(verses.map((verse) => [verse, before?.get(verse) ?? wordsKept(verse, credit)]));
    known.set(credit, kept);
    const [verse, count] = [...kept].reduce((most, own) => (own[1] > most[1] ? own : most), ["", 0]);
    if (count >= (best.get(verse)?.count ?? 1)) best.set(verse, { credit, count });
  }
  return new Map([...best].map(([verse, { credit }]) => [verse, credit]));
}

export function describeCredit({ poet, own }) {
  if (!poet) return "rewritten with Fairverse";
  return `${own ? "finished" : "suggested"} in the style of ${poet}`;
}
