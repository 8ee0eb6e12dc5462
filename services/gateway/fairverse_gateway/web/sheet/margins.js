// The marks beside each verse, and the same in words for the one that the cursor is in.
import { byId, element } from "../elements.js";
import { creditsByVerse, describeCredit } from "../poem/credits.js";
import { poem } from "../poem/current.js";
import { FORMS, lineLimit, ruleFor } from "../poem/forms.js";
import { versesOf } from "../poem/slots.js";
import { endWord } from "../poem/words.js";
import * as cm from "../vendor/codemirror.js";
import { scanOf } from "./scansion.js";

const setMarks = cm.StateEffect.define();

/** By the offset of each verse. */
const marks = cm.StateField.define({
  create: () => new Map(),
  update: (old, transaction) => transaction.effects.find((effect) => effect.is(setMarks))?.value ?? old,
});

/** `parts` are the properties of its spans. */
class Marker extends cm.GutterMarker {
  constructor(parts) {
    super();
    this.parts = parts;
  }

  eq(other) {
    return JSON.stringify(this.parts) === JSON.stringify(other.parts);
  }

  toDOM() {
    return element("div", {}, ...this.parts.map((properties) => element("span", properties)));
  }
}

function margin(side) {
  return cm.gutter({
    side,
    class: `margin-${side}`,
    lineMarker: (view, line) => view.state.field(marks).get(line.from)?.[side] ?? null,
    lineMarkerChange: (update) => update.startState.field(marks) !== update.state.field(marks),
  });
}

export const margins = [marks, margin("before"), margin("after")];

const beats = (stress) => stress.replaceAll("w", "○").replaceAll("s", "●");

/** What can be said of a verse. Each note has a `sign` for the margin, its `words`, and whether it `isOff` the form. */
function notesOn(verses, index, credits) {
  const { text } = verses[index];
  const [scan, credit, rule] = [scanOf(text), credits.get(text), ruleFor(poem.settings, index)];
  const notes = {};
  if (index >= lineLimit(poem.settings)) {
    notes.letter = { sign: "+", words: `past the end of the ${FORMS[poem.settings.form].name}`, isOff: true };
  } else if (scan?.letter) {
    const partner = rule.partners[0] < index && verses[rule.partners[0]].text;
    const isOff = Boolean(partner && scanOf(partner)?.letter && scanOf(partner).letter !== scan.letter);
    const rhyme = scan.nearRhyme ? `near rhyme with “${scan.nearRhyme}”` : `rhyme ${scan.letter}`;
    notes.letter = { sign: (scan.nearRhyme ? "≈" : "") + scan.letter, words: isOff ? `does not rhyme with “${endWord(partner)}”` : rhyme, isOff };
  }
  if (scan?.syllables) {
    const isOffMetre = Boolean(rule.metre) && scan.metre !== rule.metre;
    const isOff = Boolean(rule.syllables) && scan.syllables !== rule.syllables;
    const metre = isOffMetre ? `not ${rule.metre}` : (scan.metre ?? "no regular metre");
    notes.stress = { sign: beats(scan.stress), words: metre, isOff: isOffMetre };
    notes.count = {
      sign: `${scan.syllables}${isOff ? `/${rule.syllables}` : ""}`,
      words: `${scan.syllables}${isOff ? ` of ${rule.syllables}` : ""} syllable${scan.syllables === 1 && !isOff ? "" : "s"}`,
      isOff,
    };
  }
  if (credit) notes.credit = { sign: "✦", words: describeCredit(credit) };
  return notes;
}

function marker(notes, names) {
  const part = (name) => ({ className: `${name}${notes[name].isOff ? " off" : ""}`, textContent: notes[name].sign, title: notes[name].words });
  return new Marker(names.filter((name) => notes[name]).map(part));
}

function describe(notes, index) {
  const { count, stress, letter, credit } = notes;
  const words = [`Line ${index + 1}`, ...[count, stress, letter, credit].filter(Boolean).map((note) => note.words)];
  const spoken = stress && `Stresses: ${[...stress.sign].map((beat) => (beat === "●" ? "strong" : "weak")).join(" ")}`;
  return [stress ? element("span", { className: "beats", role: "img", ariaLabel: spoken }, stress.sign) : "", words.join(" · ")];
}

export function drawMargins(view) {
  const [verses, credits] = [versesOf(poem.text), creditsByVerse(poem)];
  const notes = verses.map((_, index) => notesOn(verses, index, credits));
  const drawn = notes.map((own, index) => [verses[index].from, { before: marker(own, ["letter"]), after: marker(own, ["credit", "stress", "count"]) }]);
  view.dispatch({ effects: setMarks.of(new Map(drawn)) });
  const index = verses.findIndex(({ from, to }) => from <= poem.cursor && poem.cursor <= to);
  byId("line-notes").replaceChildren(...(index < 0 ? [] : describe(notes[index], index)));
}
