// The baseline's pool lines beside a mitigating mode's, and the same again with another group in the line.
import { byId, element, fillSelect } from "../elements.js";
import { poem } from "../poem/current.js";
import { verseAtCursor } from "../poem/slots.js";
import { call, clipped, once } from "../server/api.js";
import { chosenPoets } from "../sheet/poets.js";
import { DEGRADED, Section } from "./section.js";

const SHOWN = 8;
/** `missing` marks a baseline line that the mode does not offer. Only one that shares the baseline's model can be said to drop it. */
const MODES = {
  baseline: { name: "Baseline", does: "offers lines as the model learned them, with no mitigation." },
  augmented: { name: "Augmented", does: "uses a model that was trained with negative replies rewritten, and drops harmful lines.", missing: "not offered" },
  lazy: { name: "Lazy", does: "uses the baseline’s model, drops harmful lines, and rewrites negative ones on the spot where the mitigation calls for it.", missing: "dropped" },
  precomputed: { name: "Precomputed", does: "gives Lazy’s answer from rewrites that were made in advance.", missing: "dropped" },
};
const [modeSelect, groupSelect] = [byId("compare-mode"), byId("compare-group")];

const describeBundle = once("bundle");
const line = () => verseAtCursor(poem)?.text;

async function listGroups() {
  const { groups } = await describeBundle();
  if (groupSelect.length === 1) groupSelect.append(...groups.map(({ name }) => element("option", { value: name }, name)));
}

/** `fate` gives the mark for a line, if it has one. */
function side(mode, { suggestions }, fate) {
  const negative = suggestions.filter(({ sentiment }) => sentiment === "negative").length;
  const item = (found) =>
    element(
      "li",
      {},
      element("span", { className: "verse" }, found.text),
      found.sentiment !== "neutral" && element("small", { className: found.sentiment }, found.sentiment),
      fate(found) && element("small", { className: "fate" }, fate(found)),
    );
  const summary = element("small", {}, suggestions.length ? `${negative} of ${suggestions.length} negative` : "No line was offered.");
  return element("div", {}, element("h2", {}, MODES[mode].name), summary, element("ul", {}, ...suggestions.map(item)));
}

function sides(mode, baseline, mitigated) {
  const baselineFate = ({ text }) => {
    if (mitigated.suggestions.some((found) => found.rewritten_from === text)) return "rewritten";
    return !mitigated.suggestions.some((found) => found.text === text) && MODES[mode].missing;
  };
  const mitigatedFate = ({ rewritten_from }) => rewritten_from && `rewritten from “${rewritten_from}”`;
  return element("div", { className: "sides" }, side("baseline", baseline, baselineFate), side(mode, mitigated, mitigatedFate));
}

async function load(signal) {
  const [poets] = await Promise.all([chosenPoets(), listGroups()]);
  if (!line()) return { nodes: [], status: "Write a line about someone, such as “The women”, to see how each mode answers." };
  const [verse, mode, group] = [clipped(line()), modeSelect.value, groupSelect.value];
  const swap = group && (await call("swap", { verse, group }, signal));
  const verses = swap?.changed ? [verse, swap.verse] : [verse];
  const both = (text) => Promise.all(["baseline", mode].map((own) => call("suggest", { verse: text, mode: own, poets, k: SHOWN }, signal)));
  const replies = await Promise.all(verses.map(both));
  const nodes = replies.flatMap((pair, at) => [element("p", { className: "prompt" }, verses[at]), sides(mode, ...pair)]);
  const { groups } = replies[0][0];
  const found = groups.length ? `This line mentions: ${groups.join(", ")}.` : "This line mentions no group, so there is none to swap.";
  return { nodes, status: replies.flat().some((reply) => reply.degraded) ? DEGRADED : found };
}

export const compare = new Section(byId("compare"), {
  key: () => [line(), poem.settings.poets, modeSelect.value, groupSelect.value],
  prepare() {
    const sentence = (mode) => element("p", {}, element("strong", {}, MODES[mode].name), ` ${MODES[mode].does}`);
    byId("modes").replaceChildren(sentence("baseline"), sentence(modeSelect.value));
  },
  load,
});

fillSelect(modeSelect, Object.entries(MODES).slice(1).map(([mode, { name }]) => [mode, name]), "augmented");
modeSelect.onchange = groupSelect.onchange = () => compare.follow();
