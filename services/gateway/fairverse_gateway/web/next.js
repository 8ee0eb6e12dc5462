// The tool that offers the next line, or a first one.
import { call, session } from "./api.js";
import { element } from "./dom.js";
import { lineLimit, place } from "./forms.js";
import { linesBefore, poem, target } from "./poem.js";
import { chosenPoets } from "./settings.js";
import { DEGRADED, verseList } from "./verses.js";

const EACH_POET = 5;
const MOST_EXCLUDED = 400;

const lastWord = (text) => text.match(/[a-zà-ÿ\d]+(?:['’][a-z]+)*(?=[^a-zà-ÿ\d]*$)/i)?.[0];

let passedOver = [];
let shown = [];
let asked = "";

function request() {
  const { settings, lines } = poem;
  const at = target();
  const before = linesBefore(at);
  const partner = place(settings, at).partners.map((line) => lines[line].text).findLast(lastWord);
  return {
    verse: before.at(-1),
    context: before.slice(-5, -1),
    rhyme_with: partner,
    syllables: settings.syllables,
    metre: settings.metre || undefined,
    mood: settings.mood || undefined,
    exclude: linesBefore(lines.length).slice(-MOST_EXCLUDED),
  };
}

const isComplete = () => target() >= lineLimit(poem.settings);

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
      element("p", {}, verse ? `For line ${target() + 1}${rhyme}` : "Ways to begin"),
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
      return call("sample", { ...body, openings: true, seed: Math.floor(Math.random() * 1e9) }, signal);
    };
    const replies = await Promise.all((poets.length ? poets : [null]).map(ask));
    shown = replies.flatMap((reply) => reply.suggestions.map((found) => found.text));
    if (!shown.length) {
      const advice = passedOver.length ? "Refresh to see the first ones again." : "Try another length, metre, mood or poet.";
      passedOver = [];
      return { status: `No line fits. ${advice}` };
    }
    const nodes = replies.flatMap(({ suggestions }, at) => [
      element("h2", {}, poets[at] ? `In the style of ${poets[at]}` : "From all the poets"),
      verseList(suggestions, ({ rhyme }) => rhyme === "slant" && "slant rhyme"),
      suggestions.length < EACH_POET && element("small", {}, suggestions.length ? "No more fit." : "No line fits."),
    ]);
    return { nodes, status: replies.some((reply) => reply.degraded) ? DEGRADED : "" };
  },
};
