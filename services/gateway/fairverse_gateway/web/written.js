// The lines that the generator writes for this poem, streamed in above the pool's.
import { ServiceError, call, session, stream } from "./api.js";
import { byId } from "./dom.js";
import { change, linesBefore, openLine, poem, subscribe, target } from "./poem.js";
import { MOST_EXCLUDED, isComplete, randomSeed, requestFor } from "./request.js";
import { chosenPoets } from "./settings.js";
import { DEGRADED, verseItem } from "./verses.js";

/** The style sheet keeps room for this many, so that nothing moves as they arrive. */
const LINES = 6;
const CONTEXT_LINES = 12;
const USUAL_SYLLABLES = 8;
const MILLISECONDS = { afterTyping: 1200, afterLine: 400, whileLoading: 3000 };
const [section, list, status, label, about, more, pool] = [
  "written", "written-lines", "written-status", "written-for", "about", "more", "results",
].map(byId);

let askedKey = "";
/** The current line, unless it is known to be finished. */
let opening = "";
let shown = [];
/** Why the generator cannot write, until it next does. */
let outage = "";
let running = new AbortController();

const topic = () => poem.about?.trim() || undefined;
const canAsk = () => Boolean(opening || (!isComplete() && (linesBefore(target()).length || topic())));

function say(text, isBusy = false) {
  status.textContent = text;
  list.ariaBusy = isBusy;
}

/** Gives the room for lines up to the pool while none can come. */
const resize = () => section.classList.toggle("compact", !list.children.length && Boolean(outage || !canAsk()));
/** On a touch screen, `:hover` stays on whatever was last tapped. */
const isChoosing = () => pool.matches(matchMedia("(hover: hover)").matches ? ":hover, :focus-within" : ":focus-within");
const resizeUnlessChoosing = () => isChoosing() || resize();

async function isShort(text, signal) {
  const { scans } = await call("scan", { texts: [text, ...linesBefore(poem.current).slice(-1)] }, signal);
  const [own, above = 0] = scans.map((scan) => scan.syllables);
  return own < (poem.settings.syllables || Math.max(above, USUAL_SYLLABLES));
}

function outcome({ degraded }) {
  if (degraded) return DEGRADED;
  if (list.children.length) return "";
  if (opening) return "No ending was found. If the line is finished, press Enter.";
  return `No ${shown.length ? "other " : ""}line was found. More tries again.`;
}

async function write(signal) {
  const poets = await chosenPoets();
  const isWhole = opening && !(await isShort(opening, signal));
  if (signal.aborted) return;
  if (isWhole) opening = "";
  if (!canAsk()) return restart();
  const at = opening ? poem.current : target();
  label.textContent = `${opening ? "Finishing line" : "Line"} ${at + 1}`;
  const { exclude, ...request } = requestFor(at, CONTEXT_LINES);
  const body = {
    ...request,
    k: LINES,
    poets,
    opening,
    about: topic(),
    exclude: [...exclude, ...shown.slice(-MOST_EXCLUDED)],
    session_id: session,
    seed: randomSeed(),
  };
  // The reply ranks the lines, but they stay in the order in which they came.
  const reply = await stream("write", body, signal, (line) => {
    shown.push(line.text);
    list.append(verseItem(line, `in the style of ${line.poet}`, { completes: Boolean(opening) }));
    outage = "";
    say(list.children.length < LINES ? "Writing…" : "", true);
    resizeUnlessChoosing();
  });
  outage = "";
  say(outcome(reply));
}

function writeAfter(milliseconds, signal) {
  setTimeout(async () => {
    try {
      if (!signal.aborted) await write(signal);
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof ServiceError)) throw error;
      // Only the message tells this from a generator that is down: both are UNAVAILABLE.
      const isLoading = error.message.includes("still loading");
      const text = isLoading ? "The generator is still loading. Its lines will appear here." : `Not writing: ${error.message}.`;
      outage = error.isDown && !isLoading ? text : "";
      say(text, isLoading);
      if (isLoading) writeAfter(MILLISECONDS.whileLoading, signal);
      resizeUnlessChoosing();
    }
  }, milliseconds);
}

function restart(milliseconds = 0) {
  running.abort();
  running = new AbortController();
  list.replaceChildren();
  label.textContent = "";
  more.disabled = !canAsk();
  resize();
  if (!canAsk()) return say(isComplete() ? "" : "Type the first words of a line, or say what the poem is about.");
  say(outage || "Writing…", true);
  writeAfter(milliseconds, running.signal);
}

function follow() {
  if (about.value !== (poem.about ?? "")) about.value = poem.about ?? "";
  const key = JSON.stringify([requestFor(target(), CONTEXT_LINES), target(), isComplete(), poem.settings.poets, topic()]);
  // Enter after a whole line asks for the line that is already being written.
  if (section.hidden || (key === askedKey && (!opening || opening === openLine()))) return;
  [askedKey, opening, shown] = [key, openLine(), []];
  const isTyping = poem.lines[poem.current].text || document.activeElement === about;
  restart(isTyping ? MILLISECONDS.afterTyping : MILLISECONDS.afterLine);
}

/** Nothing is written while the section is hidden. */
export function showWritten(isShown) {
  section.hidden = !isShown;
  if (!isShown && list.ariaBusy === "true") {
    running.abort();
    askedKey = "";
  }
  follow();
}

export function startWritten() {
  about.oninput = () => change((own) => (own.about = about.value), "about");
  more.onclick = () => restart();
  // Deferred, as the focus is nowhere while it passes from one line to the next.
  for (const name of ["pointerleave", "focusout"]) pool.addEventListener(name, () => setTimeout(resizeUnlessChoosing));
  subscribe(follow);
}
