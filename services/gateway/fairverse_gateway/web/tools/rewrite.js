// Rewrites of a line in another mood or diction, with what changed marked.
import { byId, element } from "../elements.js";
import { creditsByVerse } from "../poem/credits.js";
import { poem } from "../poem/current.js";
import { verseAtCursor } from "../poem/slots.js";
import { commonSubsequence } from "../poem/words.js";
import { MAX_TEXT_CHARS, ServiceError, call } from "../server/api.js";
import { replaceVerse } from "../sheet/editor.js";
import { Section } from "./section.js";

const EACH_STYLE = 3;
const STYLES = {
  Brighter: { sentiment: "positive" },
  Neutral: { sentiment: "neutral" },
  Darker: { sentiment: "negative" },
  Modern: { diction: "modern" },
  Archaic: { diction: "archaic" },
};

/** Each is named for a field of the request. */
const keepBoxes = [...byId("rewrite").querySelectorAll(".keep input")];

const kept = () => Object.fromEntries(keepBoxes.map(({ name, checked }) => [name, checked]));

function differences(before, after) {
  const [old, made] = [before, after].map((text) => text.match(/[\p{L}'’]+|[^\p{L}'’]+/gu) ?? []);
  const parts = [];
  let [i, j] = [0, 0];
  for (const [oldAt, madeAt] of [...commonSubsequence(old, made), [old.length, made.length]]) {
    parts.push(oldAt > i && element("del", {}, ...old.slice(i, oldAt)), madeAt > j && element("ins", {}, ...made.slice(j, madeAt)), old[oldAt]);
    [i, j] = [oldAt + 1, madeAt + 1];
  }
  return parts;
}

/** A suggested line stays its poet's when it is rewritten. */
function take(text) {
  const verse = verseAtCursor(poem);
  const { poet = "", own = verse.text } = creditsByVerse(poem).get(verse.text) ?? {};
  replaceVerse(verse, text, { text, poet, own });
}

function group(name, before, { text, changed, alternatives = [], reason }) {
  const item = (after) => {
    const properties = { className: "offer", ariaLabel: `${name}: ${after}`, onclick: () => take(after) };
    return element("li", {}, element("button", properties, element("span", { className: "verse" }, ...differences(before, after))));
  };
  const body = changed
    ? element("ul", {}, ...[text, ...alternatives].map(item))
    : element("p", { className: "reason" }, reason || "Nothing to change.");
  return [element("h2", {}, name), body];
}

/** A bundle need not have every style, and one that it lacks must not hide the others. */
async function transfer(text, styles, signal) {
  try {
    return (await call("transfer", { texts: [text], styles, n: EACH_STYLE, ...kept() }, signal)).results[0];
  } catch (error) {
    if (!(error instanceof ServiceError && error.code === "INVALID_ARGUMENT")) throw error;
    return { changed: false, reason: `Not available: ${error.message}.` };
  }
}

async function load(signal) {
  const { text } = verseAtCursor(poem) ?? {};
  if (!text) return { nodes: [], status: "Write a line, and it can be rewritten here." };
  if (text.length > MAX_TEXT_CHARS) return { nodes: [], status: "This line is too long to rewrite. Break it in two." };
  const rewritten = async ([name, styles]) => group(name, text, await transfer(text, styles, signal));
  return { nodes: (await Promise.all(Object.entries(STYLES).map(rewritten))).flat() };
}

export const rewrite = new Section(byId("rewrite"), {
  key: () => [verseAtCursor(poem)?.index, verseAtCursor(poem)?.text, kept()],
  prepare() {
    const verse = verseAtCursor(poem);
    byId("rewrite-line").replaceChildren(...(verse ? [element("strong", {}, `Line ${verse.index + 1}`), " · ", verse.text] : []));
  },
  load,
});

for (const box of keepBoxes) box.onchange = () => rewrite.follow();
