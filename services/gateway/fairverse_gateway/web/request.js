// What the poem and its settings ask of one line, from the pool and the generator alike.
import { lineLimit, place } from "./forms.js";
import { linesBefore, poem, target } from "./poem.js";

export const MOST_EXCLUDED = 400;

export const lastWord = (text) => text.match(/[a-zà-ÿ\d]+(?:['’][a-z]+)*(?=[^a-zà-ÿ\d]*$)/i)?.[0];

export const isComplete = () => target() >= lineLimit(poem.settings);

export const randomSeed = () => Math.floor(Math.random() * 1e9);

/** For line `at`, with `contextLines` lines of the poem before the one that it follows. */
export function requestFor(at, contextLines) {
  const { settings, lines } = poem;
  const before = linesBefore(at);
  const partner = place(settings, at).partners.map((line) => lines[line].text).findLast(lastWord);
  return {
    verse: before.at(-1),
    context: before.slice(-1 - contextLines, -1),
    rhyme_with: partner,
    syllables: settings.syllables,
    metre: settings.metre || undefined,
    mood: settings.mood || undefined,
    exclude: linesBefore(lines.length).slice(-MOST_EXCLUDED),
  };
}
