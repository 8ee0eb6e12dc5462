// The lines that the generator writes for this poem, or its endings for half a line, as they stream in.
import { byId } from "../elements.js";
import { poem } from "../poem/current.js";
import { clipped, session, stream } from "../server/api.js";
import { chosenPoets } from "../sheet/poets.js";
import { scanOf, scanPoem } from "../sheet/scansion.js";
import { longPause } from "../timing.js";
import { offer } from "./offer.js";
import { MOST_EXCLUDED, hasNewRhymeWord, randomSeed, requestFor } from "./request.js";
import { DEGRADED, Section } from "./section.js";
import { opening, writtenSlot as slot } from "./target.js";

/** The style sheet keeps room for this many, so that nothing moves as they arrive. */
const LINES = 5;
const CONTEXT_LINES = 12;
const [root, more] = [byId("written"), byId("more")];

/** The lines shown for this slot, which More leaves out. */
let shown = [];

const topic = () => clipped(poem.about.trim()) || undefined;

const isWanted = () => !slot().isPastEnd && !slot().refrain;
const canAsk = () => isWanted() && Boolean(opening() || slot().above.length || topic());

function clear() {
  written.results.replaceChildren();
  written.results.inert = false;
  written.status.textContent = canAsk() ? "Writing…" : "Type the first words of a line, or say what the poem is about.";
}

function prepare() {
  shown = [];
  root.hidden = !isWanted();
  root.classList.toggle("idle", !canAsk());
  more.disabled = !canAsk();
  clear();
}

function outcome({ degraded }) {
  if (degraded) return DEGRADED;
  if (written.results.children.length) return "";
  if (opening()) return "No ending was found. If the line is finished, press Enter.";
  return `No ${shown.length ? "other " : ""}line was found. More tries again.`;
}

async function load(signal) {
  if (!canAsk()) return { status: written.status.textContent };
  // The arrival of a scan changes the key, which ends this call in favour of one that knows if the line is whole.
  const [poets] = await Promise.all([chosenPoets(), opening() && scanPoem()]);
  if (signal.aborted) return {};
  const [own, { exclude, ...request }] = [opening(), requestFor(slot(), CONTEXT_LINES)];
  const body = {
    ...request,
    k: LINES,
    poets,
    opening: own,
    about: topic(),
    exclude: [...exclude, ...shown.slice(-MOST_EXCLUDED)],
    session_id: session,
    seed: randomSeed(),
  };
  // The reply ranks the lines, but they stay in the order in which they came.
  const reply = await stream("write", body, signal, (line) => {
    shown.push(line.text);
    if (hasNewRhymeWord(line, slot())) written.results.append(offer(line, slot, own));
    written.status.textContent = written.results.children.length < LINES ? "Writing…" : "";
  });
  return { status: outcome(reply) };
}

/** The lines that came before a failure stay. */
function explain(error) {
  // Only the message tells this from a generator that is down: both are UNAVAILABLE.
  if (error.message.includes("still loading")) return { status: "The generator is still loading. Its lines will appear here.", retries: true };
  return { status: `Not writing: ${error.message}. More tries again.` };
}

export const written = new Section(root, {
  key() {
    const own = slot();
    return [requestFor(own, CONTEXT_LINES), own.partners, own.index, isWanted(), opening(), Boolean(scanOf(opening())), topic(), poem.settings.poets];
  },
  pause: longPause,
  prepare,
  load,
  explain,
});

more.onclick = () => {
  written.reload();
  clear();
};
