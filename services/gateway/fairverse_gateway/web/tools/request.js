// What the poem and its settings ask of one line, from the pool and the generator alike.
import { poem } from "../poem/current.js";
import { endWord } from "../poem/words.js";
import { clipped } from "../server/api.js";

export const MOST_EXCLUDED = 400;

export const randomSeed = () => Math.floor(Math.random() * 1e9);

/** It rhymes with the first line of its set, so that near rhymes cannot drift from one to the next. */
export function requestFor({ above, others, partners, syllables, metre }, contextLines) {
  return {
    verse: above.slice(-1).map(clipped)[0],
    context: above.slice(-1 - contextLines, -1).map(clipped),
    rhyme_with: partners.map(clipped)[0],
    syllables,
    metre: metre || undefined,
    mood: poem.settings.mood || undefined,
    exclude: others.slice(-MOST_EXCLUDED).map(clipped),
  };
}

/** The server knows only one of the lines to rhyme with, and may end on the word of another. */
export const hasNewRhymeWord = ({ text }, { partners }) => !partners.map(endWord).includes(endWord(text));
