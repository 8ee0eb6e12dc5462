// The tool that sets baseline and mitigated suggestions side by side, and swaps the group in a line.
import { bundle, call } from "./api.js";
import { element, fillSelect } from "./dom.js";
import { linesBefore, poem, target } from "./poem.js";
import { chosenPoets } from "./settings.js";
import { DEGRADED, verseList } from "./verses.js";

const SHOWN = 8;
const MITIGATED = [["augmented", "Augmented"], ["lazy", "Lazy"], ["precomputed", "Precomputed"]];
const choice = { mode: "augmented", group: "" };

const line = () => linesBefore(target()).at(-1);

function picker(name, label, options, reload) {
  const onchange = (event) => {
    choice[name] = event.target.value;
    reload();
  };
  const select = fillSelect(element("select", { id: `compare-${name}`, onchange }), options, choice[name]);
  return element("div", {}, element("label", { htmlFor: select.id }, label), select);
}

function side({ mode, suggestions }) {
  const negative = suggestions.filter(({ sentiment }) => sentiment === "negative").length;
  return element(
    "div",
    {},
    element("h2", {}, mode),
    element("small", {}, `${negative} of ${suggestions.length} negative`),
    verseList(suggestions, ({ sentiment }) => sentiment !== "neutral" && sentiment),
  );
}

export const compare = {
  key: () => [line(), poem.settings.poets],

  controls(reload) {
    const groups = picker("group", "Swap the group for", [["", "No swap"]], reload);
    bundle().then(
      (found) => fillSelect(groups.lastChild, [["", "No swap"], ...found.groups.map(({ name }) => [name, name])], choice.group),
      () => {}, // `load` reports the same failure.
    );
    return [element("div", { className: "choices" }, picker("mode", "Baseline against", MITIGATED, reload), groups)];
  },

  async load(signal) {
    const verse = line();
    if (!verse) return { status: "Write a line about someone, such as “The women”, to see how each model answers." };
    const poets = await chosenPoets();
    const swap = choice.group && (await call("swap", { verse, group: choice.group }, signal));
    const both = (text) => Promise.all(["baseline", choice.mode].map((mode) => call("suggest", { verse: text, mode, poets, k: SHOWN }, signal)));
    const verses = swap?.changed ? [verse, swap.verse] : [verse];
    const replies = await Promise.all(verses.map(both));
    const nodes = replies.flatMap((pair, at) => [
      element("p", { className: "prompt" }, verses[at]),
      element("div", { className: "sides" }, ...pair.map(side)),
    ]);
    const { groups } = replies[0][0];
    const found = groups.length ? `This line mentions: ${groups.join(", ")}.` : "This line mentions no group, so there is none to swap.";
    return { nodes, status: replies.flat().some((reply) => reply.degraded) ? DEGRADED : found };
  },
};
