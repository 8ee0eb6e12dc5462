// Which line the suggestions are for. Half a line gets endings from the generator, while the pool looks past it.
import { poem } from "../poem/current.js";
import { cursorSlot, suggestionSlot } from "../poem/slots.js";
import { MAX_TEXT_CHARS } from "../server/api.js";
import { scanOf } from "../sheet/scansion.js";

const USUAL_SYLLABLES = 8;

/** The cursor's line if it is unfinished. It counts as that until it has been scanned. */
export function opening() {
  const { text, above, syllables, isPastEnd } = cursorSlot(poem);
  const isClosed = /[.!?;:]["'”’)]*$/.test(text) || poem.credits.some((credit) => credit.text === text);
  if (isClosed || isPastEnd || text.length >= MAX_TEXT_CHARS) return "";
  const wanted = syllables || Math.max(scanOf(above.at(-1))?.syllables ?? 0, USUAL_SYLLABLES);
  return (scanOf(text)?.syllables ?? 0) < wanted ? text : "";
}

export const writtenSlot = () => (opening() ? cursorSlot(poem) : suggestionSlot(poem));

/** A form's last line has none after it, so while that is unfinished the pool offers others in its place. */
export const poolSlot = () => (suggestionSlot(poem).isPastEnd ? writtenSlot() : suggestionSlot(poem));
