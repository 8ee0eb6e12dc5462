// The verse forms, and what each asks of a line.

/**
 * In a scheme, a space is a stanza break. A form that `repeats` starts new rhymes each time round, and has no end.
 * `syllables` cycles over the lines. Each of `refrains` lists the lines, from 0, that are one and the same.
 */
export const FORMS = {
  free: { name: "Free verse", schemes: [""] },
  couplets: { name: "Couplets", schemes: ["AA"], repeats: true },
  quatrains: { name: "Quatrains", schemes: ["ABAB", "ABBA", "AABB", "ABCB"], repeats: true },
  ballad: { name: "Ballad", schemes: ["ABCB", "ABAB"], repeats: true, syllables: [8, 6], metre: "iambic" },
  haiku: { name: "Haiku", schemes: [""], length: 3, syllables: [5, 7, 5] },
  limerick: { name: "Limerick", schemes: ["AABBA"], length: 5, syllables: [8, 8, 5, 5, 8], metre: "anapestic" },
  shakespearean: { name: "Shakespearean sonnet", schemes: ["ABAB CDCD EFEF GG"], length: 14, syllables: [10], metre: "iambic" },
  petrarchan: {
    name: "Petrarchan sonnet",
    schemes: ["ABBA ABBA CDE CDE", "ABBA ABBA CDC DCD"],
    length: 14,
    syllables: [10],
    metre: "iambic",
  },
  villanelle: {
    name: "Villanelle",
    schemes: ["ABA ABA ABA ABA ABA ABAA"],
    length: 19,
    syllables: [10],
    metre: "iambic",
    refrains: [[0, 5, 11, 17], [2, 8, 14, 18]],
  },
};

export const METRES = ["iambic", "trochaic", "anapestic", "dactylic"];
export const MOODS = ["positive", "neutral", "negative"];
export const SYLLABLES = [4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14];

export const lineLimit = ({ form }) => FORMS[form].length ?? Infinity;

/**
 * What the settings ask of the verse at `index`. `partners` are the verses that it rhymes with, and `refrain` those
 * that it repeats, above it and below. A `syllables` or `metre` of null in the settings leaves it to the form.
 */
export function ruleFor(settings, index) {
  const form = FORMS[settings.form];
  const letters = settings.scheme.replaceAll(" ", "");
  const start = form.repeats ? index - (index % letters.length) : 0;
  const others = (indices) => indices.filter((other) => other !== index);
  let edge = start;
  const stanzaStarts = settings.scheme.split(" ").map((stanza) => (edge += stanza.length) - stanza.length);
  return {
    partners: others([...letters].flatMap((letter, at) => (letter === letters[index - start] ? [start + at] : []))),
    refrain: others(form.refrains?.find((indices) => indices.includes(index)) ?? []),
    opensStanza: index > 0 && stanzaStarts.includes(index),
    syllables: settings.syllables ?? form.syllables?.[index % form.syllables.length] ?? 0,
    metre: settings.metre ?? form.metre ?? "",
  };
}
