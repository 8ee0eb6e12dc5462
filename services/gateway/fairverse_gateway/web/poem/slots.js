// The verses of a poem, and the place among them that a suggestion would fill. A blank line is not a verse.
import { lineLimit, ruleFor } from "./forms.js";
import { endWord } from "./words.js";

/** Every line of the text, trimmed, with its offsets. */
export function linesOf(text) {
  let from = 0;
  return text.split("\n").map((line) => {
    const row = { text: line.trim(), from, to: from + line.length };
    from = row.to + 1;
    return row;
  });
}

export const versesOf = (text) => linesOf(text).filter((line) => line.text);

/** The verse that the cursor is in, or else the last above it, with its `index`. */
export function verseAtCursor({ text, cursor }) {
  const verses = versesOf(text);
  const index = verses.findLastIndex((verse) => verse.from <= cursor);
  return index < 0 ? null : { ...verses[index], index };
}

/**
 * How many verses a run of blank lines between verses stands for, and which of them the cursor is on.
 * Each blank line stands for one, unless the form has a stanza break there.
 */
function gapOf(settings, first, blanks, cursorBlank, verseCount) {
  let [size, position, isBroken] = [0, 0, false];
  for (let blank = 0; blank < blanks; blank++) {
    if (blank === cursorBlank) position = size;
    isBroken = !isBroken && ruleFor(settings, first + size).opensStanza;
    if (!isBroken) size++;
  }
  if (!settings.scheme || size < 2 || verseCount + size > lineLimit(settings)) return { size: 1, position: 0 };
  return { size, position: Math.min(position, size - 1) };
}

/** `verses` are texts, with an empty one for each that is still to be written. */
function slot(settings, verses, index, place) {
  const rule = ruleFor(settings, index);
  const written = (indices) => indices.map((at) => verses[at]).filter(Boolean);
  return {
    ...place,
    index,
    above: verses.slice(0, index).filter(Boolean),
    others: verses.filter((verse, at) => verse && at !== index),
    partners: written(rule.partners).filter(endWord),
    // A refrain's first appearance is free, unless it has been left blank above a later one.
    refrain: written(rule.refrain.filter((at) => at < index || !place.text))[0],
    syllables: rule.syllables,
    metre: rule.metre,
    opensStanza: rule.opensStanza,
    isLast: verses.slice(index + 1).every((verse) => !verse),
    isPastEnd: verses.filter(Boolean).length + (place.text ? 0 : 1) > lineLimit(settings) && (!place.text || index >= lineLimit(settings)),
  };
}

/** The line that the cursor is in. A suggestion replaces the text between `from` and `to`. */
export function cursorSlot({ text, cursor, settings }) {
  const lines = linesOf(text);
  const row = lines.findLastIndex((line) => line.from <= cursor);
  const texts = (some) => some.map((line) => line.text).filter(Boolean);
  const [above, below] = [texts(lines.slice(0, row)), texts(lines.slice(row + 1))];
  if (lines[row].text || !below.length) return slot(settings, [...above, lines[row].text, ...below], above.length, lines[row]);
  const start = lines.findLastIndex((line, at) => at < row && line.text) + 1;
  const end = lines.findIndex((line, at) => at > row && line.text);
  const { size, position } = gapOf(settings, above.length, end - start, row - start, above.length + below.length);
  const verses = [...above, ...Array(size).fill(""), ...below];
  return slot(settings, verses, above.length + position, { ...lines[row], isGapBelow: position < size - 1 });
}

/** The cursor's line, unless that is the last verse: then the line after it. */
export function suggestionSlot(poem) {
  const own = cursorSlot(poem);
  if (!own.text || !own.isLast) return own;
  return slot(poem.settings, [...own.above, own.text, ""], own.index + 1, { text: "", from: own.to, to: own.to });
}
