/** In a scheme, a space is a stanza break. A form that `repeats` starts new rhymes each time round. */
export const FORMS = {
  couplets: { name: "Couplets", schemes: ["AA"], repeats: true },
  quatrains: { name: "Quatrains", schemes: ["ABAB", "ABBA", "AABB", "ABCB"], repeats: true },
  sonnet: { name: "Sonnet", schemes: ["ABAB CDCD EFEF GG", "ABBA ABBA CDE CDE"], repeats: false },
  free: { name: "Free verse", schemes: [""], repeats: false },
};

/** What the form asks of line `at`: the earlier lines to rhyme with, and whether a stanza opens. */
export function place({ form, scheme }, at) {
  const letters = scheme.replaceAll(" ", "");
  const start = FORMS[form].repeats ? at - (at % letters.length) : 0;
  const partners = [];
  for (let earlier = start; earlier < at && at - start < letters.length; earlier++) {
    if (letters[earlier - start] === letters[at - start]) partners.push(earlier);
  }
  let edge = start;
  const edges = scheme.split(" ").map((stanza) => (edge += stanza.length));
  return { partners, opensStanza: at > 0 && (at === start || edges.includes(at)) };
}

export function lineLimit({ form, scheme }) {
  return form === "sonnet" ? scheme.replaceAll(" ", "").length : Infinity;
}
