// A poem as it is stored and exported, and the migration from the format of release 0.3.
import { creditsByVerse } from "./credits.js";
import { FORMS, METRES, MOODS, SYLLABLES, ruleFor } from "./forms.js";
import { versesOf } from "./slots.js";

export const FORMAT = 2;

/** The message completes "It could not be opened: …". */
export class FormatError extends Error {}

/** With null for `poets`, the composer's first choice stands. */
const DEFAULT_SETTINGS = { poets: null, form: "quatrains", scheme: "ABAB", syllables: null, metre: null, mood: "", mark: false };

export function newPoem(fields = {}) {
  return { format: FORMAT, title: "", about: "", text: "", cursor: 0, credits: [], settings: DEFAULT_SETTINGS, ...fields };
}

export const titleOf = ({ title, text }) => title.trim() || versesOf(text)[0]?.text.slice(0, 80) || "Untitled";

/** Without the credits that no line has any longer, which only undo could need. */
export function serializable({ format, title, about, text, cursor, credits, settings }) {
  const used = new Set(creditsByVerse({ text, credits }).values());
  return { format, title, about, text, cursor, credits: credits.filter((credit) => used.has(credit)), settings };
}

const isText = (value) => typeof value === "string";
const isListOf = (value, test) => Array.isArray(value) && value.every(test);

function check(condition, part) {
  if (!condition) throw new FormatError(`its ${part} cannot be read`);
}

/** Format 1 held a list of lines, drew its form's stanza breaks without storing them, and had one form for both sonnets. */
function fromFormat1({ title, about = "", lines, current, settings }) {
  check(isListOf(lines, (line) => isText(line?.text)), "lines");
  const sonnet = FORMS.petrarchan.schemes.includes(settings?.scheme) ? "petrarchan" : "shakespearean";
  const own = checkedSettings({ ...settings, form: settings?.form === "sonnet" ? sonnet : settings?.form });
  const rows = [];
  let cursor = 0;
  lines.forEach(({ text }, at) => {
    if (ruleFor(own, at).opensStanza && rows.at(-1).trim() && (text.trim() || at === lines.length - 1)) rows.push("");
    rows.push(text);
    if (at === current) cursor = rows.join("\n").length;
  });
  const credits = lines.filter(({ poet, rewritten }) => poet || rewritten).map(({ text, poet = "" }) => ({ text: text.trim(), poet, own: "" }));
  return { title, about, text: rows.join("\n"), cursor, credits, settings: own };
}

function checkedSettings(settings) {
  const { poets, form, scheme, syllables, metre, mood, mark } = { ...DEFAULT_SETTINGS, ...settings };
  check(Object.hasOwn(FORMS, form) && FORMS[form].schemes.includes(scheme), "form");
  check(poets === null || isListOf(poets, isText), "poets");
  check([null, 0, ...SYLLABLES].includes(syllables), "syllables");
  check([null, "", ...METRES].includes(metre), "metre");
  check(["", ...MOODS].includes(mood), "mood");
  return { poets, form, scheme, syllables, metre, mood, mark: Boolean(mark) };
}

export function checkFormat(found) {
  if (!Number.isInteger(found?.format) || found.format < 1) throw new FormatError("it is not a Fairverse poem");
  if (found.format > FORMAT) throw new FormatError(`it is of format ${found.format}, which needs a later Fairverse`);
}

/** A poem of any format, as one of today's. Throws `FormatError`. */
export function readPoem(found) {
  checkFormat(found);
  const { title, about, text, cursor, credits, settings } = found.format === 1 ? fromFormat1(found) : found;
  check(isText(title) && isText(about), "title");
  check(isText(text), "lines");
  check(isListOf(credits, (credit) => [credit?.text, credit?.poet, credit?.own].every(isText)), "credits");
  const plain = text.replace(/\r\n?/g, "\n");
  const within = Number.isInteger(cursor) && cursor >= 0 && cursor <= plain.length;
  return newPoem({ title, about, text: plain, cursor: within ? cursor : plain.length, credits, settings: checkedSettings(settings) });
}

export function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    throw new FormatError("it is cut short or is not JSON");
  }
}
