// The tool that offers the next line, or a first one, from the pool.
import { call, session } from "./api.js";
import { element } from "./dom.js";
import { poem, target } from "./poem.js";
import { MOST_EXCLUDED, isComplete, lastWord, randomSeed, requestFor } from "./request.js";
import { chosenPoets } from "./settings.js";
import { DEGRADED, verseList } from "./verses.js";

const EACH_POET = 5;
const CONTEXT_LINES = 4;

let passedOver = [];
let shown = [];
let asked = "";

const request = () => requestFor(target(), CONTEXT_LINES);

export const next = {
  key: () => [request(), poem.settings.poets, target(), isComplete()],

  controls(reload) {
    const { verse, rhyme_with } = request();
    const rhyme = rhyme_with ? `, to rhyme with “${lastWord(rhyme_with)}”` : "";
    const onclick = () => {
      passedOver = [...passedOver, ...shown].slice(-MOST_EXCLUDED);
      reload();
    };
    if (isComplete()) return [];
    return [
      element("p", {}, verse ? `From the pool, for line ${target() + 1}${rhyme}` : "Ways to begin"),
      element("button", { id: "refresh", onclick }, "Refresh"),
    ];
  },

  async load(signal) {
    if (isComplete()) return { status: "The sonnet has its fourteen lines." };
    const poets = await chosenPoets();
    const key = JSON.stringify(this.key());
    if (key !== asked) [asked, passedOver] = [key, []];
    const { verse, context, exclude, ...constraints } = request();
    const ask = (poet) => {
      const body = { ...constraints, k: EACH_POET, poets: poet ? [poet] : [], exclude: [...exclude, ...passedOver] };
      if (verse) return call("suggest", { ...body, verse, context, session_id: session }, signal);
      return call("sample", { ...body, openings: true, seed: randomSeed() }, signal);
    };
    const replies = await Promise.all((poets.length ? poets : [null]).map(ask));
    shown = replies.flatMap((reply) => reply.suggestions.map((found) => found.text));
    if (!shown.length) {
      if (!passedOver.length) return { status: "No line fits. Try another length, metre, mood or poet.", deadEnd: true };
      passedOver = [];
      return { status: "The pool has no more. Refresh to see the first ones again." };
    }
    const nodes = replies.flatMap(({ suggestions }, at) => [
      element("h2", {}, poets[at] ? `In the style of ${poets[at]}` : "From all the poets"),
      verseList(suggestions, ({ rhyme }) => rhyme === "slant" && "slant rhyme"),
      suggestions.length < EACH_POET && element("small", {}, suggestions.length ? "No more fit." : "None in the pool."),
    ]);
    return { nodes, status: replies.some((reply) => reply.degraded) ? DEGRADED : "" };
  },
};
