// Lines from the pool. When too few fit it turns to other poets, and when none do it loosens the request.
import { byId, listed } from "../elements.js";
import { poem } from "../poem/current.js";
import { FORMS } from "../poem/forms.js";
import { call, session } from "../server/api.js";
import { fillSlot } from "../sheet/editor.js";
import { chosenPoets } from "../sheet/poets.js";
import { lineButton, offer } from "./offer.js";
import { MOST_EXCLUDED, hasNewRhymeWord, randomSeed, requestFor } from "./request.js";
import { DEGRADED, Section } from "./section.js";
import { poolSlot as slot } from "./target.js";

const LINES = 9;
/** More are asked for than are shown, as some repeat a rhyme word or another poet's line. */
const SPARE = 3;
const ENOUGH_FROM_A_POET = 3;
const CONTEXT_LINES = 4;
/** The constraints to give up, in turn, until a line is found. The rhyme goes last. */
const LOOSENINGS = [["metre"], ["metre", "syllables"], ["metre", "syllables", "mood"], ["rhyme_with"], ["rhyme_with", "metre", "syllables", "mood"]];
const NAMES = { metre: "the metre", syllables: "the length", mood: "the mood", rhyme_with: "the rhyme" };

/** The lines shown for this slot since Refresh last began again, and those on show. */
let passedOver = [];
let shown = [];

async function search({ verse, context, ...constraints }, poets, count, signal) {
  const body = { ...constraints, poets, k: count + SPARE };
  const reply = verse
    ? await call("suggest", { ...body, verse, context, session_id: session }, signal)
    : // Few of the pool's opening lines can meet a rhyme as well.
      await call("sample", { ...body, openings: !body.rhyme_with, seed: randomSeed() }, signal);
  return { lines: reply.suggestions.filter((line) => hasNewRhymeWord(line, slot())), degraded: reply.degraded };
}

const distinct = (lines) => lines.filter((line, at) => lines.findIndex((other) => other.text === line.text) === at);

/** The chosen poets' lines in turns, and then others' if any of them has too few. */
async function fromPoets(request, poets, signal) {
  const share = Math.ceil(LINES / (poets.length || 1));
  const replies = await Promise.all((poets.length ? poets.map((poet) => [poet]) : [[]]).map((own) => search(request, own, share, signal)));
  const inTurns = Array.from({ length: share }, (_, rank) => replies.map(({ lines }) => lines[rank]));
  const own = distinct(inTurns.flat().filter(Boolean)).slice(0, LINES);
  const short = poets.filter((_, at) => replies[at].lines.length < ENOUGH_FROM_A_POET);
  if (short.length) replies.push(await search({ ...request, exclude: [...request.exclude, ...own.map((line) => line.text)] }, [], LINES, signal));
  const lines = distinct([...own, ...(short.length ? replies.at(-1).lines : [])]).slice(0, LINES);
  const others = [...new Set(lines.map((line) => line.poet))].filter((poet) => !poets.includes(poet));
  const note = short.length && others.length ? `Too few lines fit from ${listed(short)}, so ${listed(others)} ${others.length > 1 ? "stand" : "stands"} in.` : "";
  return { lines, note: replies.some((reply) => reply.degraded) ? DEGRADED : note };
}

async function loosened(request, signal) {
  const tried = new Set([""]);
  for (const loosening of LOOSENINGS) {
    const dropped = loosening.filter((name) => request[name]);
    if (tried.has(dropped.join())) continue;
    tried.add(dropped.join());
    const { lines } = await search({ ...request, ...Object.fromEntries(dropped.map((name) => [name, undefined])) }, [], LINES, signal);
    const note = `No ${passedOver.length ? "other " : ""}line fits, so these, from any poet, ignore ${listed(dropped.map((name) => NAMES[name]))}.`;
    if (lines.length) return { lines: lines.slice(0, LINES), note };
  }
  return { lines: [], note: passedOver.length ? "The pool has no more. Refresh shows the first ones again." : "The pool has no line to offer here." };
}

async function load(signal) {
  const own = slot();
  if (own.isPastEnd) return { nodes: [], status: `It has its ${FORMS[poem.settings.form].length} lines. Go back to a line, or clear it, to see others for its place.` };
  if (own.refrain) return { nodes: [lineButton(own.refrain, () => fillSlot(slot(), own.refrain))] };
  const request = requestFor(own, CONTEXT_LINES);
  request.exclude.push(...passedOver);
  const exact = await fromPoets(request, await chosenPoets(), signal);
  const { lines, note } = exact.lines.length ? exact : await loosened(request, signal);
  if (signal.aborted) return {};
  shown = lines.map((line) => line.text);
  if (!lines.length) passedOver = [];
  return { nodes: lines.map((line) => offer(line, slot)), status: note };
}

export const pool = new Section(byId("pool"), {
  key() {
    const own = slot();
    return [requestFor(own, CONTEXT_LINES), own.partners, own.index, Boolean(own.text), own.refrain, own.isPastEnd, poem.settings.poets, poem.settings.form];
  },
  prepare() {
    [passedOver, shown] = [[], []];
  },
  load,
});

byId("refresh").onclick = () => {
  passedOver = [...passedOver, ...shown].slice(-MOST_EXCLUDED);
  pool.reload();
};
