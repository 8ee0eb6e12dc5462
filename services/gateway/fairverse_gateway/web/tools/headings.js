// The words above the suggestions: which line they are for, and what the form asks of it.
import { byId, element } from "../elements.js";
import { poem } from "../poem/current.js";
import { FORMS } from "../poem/forms.js";
import { endWord } from "../poem/words.js";
import { scanOf } from "../sheet/scansion.js";
import { opening, poolSlot, writtenSlot } from "./target.js";

function requirements({ syllables, metre, partners, refrain }) {
  if (refrain) return ["a refrain"];
  return [syllables && `${syllables} syllables`, metre, partners.length && `rhymes with “${endWord(partners[0])}”`].filter(Boolean);
}

function poolHeading(slot, subject) {
  const source = slot.refrain ? "The refrain" : slot.index ? "From the pool" : "Ways to begin";
  if (slot.index !== subject.index) return `${source}, for line ${slot.index + 1}`;
  return slot.text && opening() ? `${source}, in its place` : source;
}

export function drawHeadings() {
  const [subject, pooled] = [writtenSlot(), poolSlot()];
  const { name, length } = FORMS[poem.settings.form];
  const place = `${subject.text && !opening() ? "In place of line" : "Line"} ${subject.index + 1}${length ? ` of ${length}` : ""}`;
  const [lead, ...rest] = subject.isPastEnd ? [`The ${name.replace(/^\w+$/, (word) => word.toLowerCase())} is complete`] : [place, ...requirements(subject)];
  byId("slot").replaceChildren(element("strong", {}, lead), ...rest.map((part) => ` · ${part}`));
  byId("written-heading").textContent = scanOf(opening()) ? `Finishing line ${subject.index + 1}` : "Written for this poem";
  byId("pool-heading").textContent = poolHeading(pooled, subject);
  byId("pool-heading").hidden = pooled.isPastEnd;
  byId("refresh").hidden = pooled.isPastEnd || Boolean(pooled.refrain);
}
