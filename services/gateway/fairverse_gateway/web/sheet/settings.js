// The poem's title, and the choice of form, rhyme scheme, length, metre and mood.
import { byId, capitalized, fillSelect } from "../elements.js";
import { edit, editSettings, poem, subscribe } from "../poem/current.js";
import { titleOf } from "../poem/format.js";
import { FORMS, METRES, MOODS, SYLLABLES } from "../poem/forms.js";
import { focusEditor } from "./editor.js";

/** The value of the option that leaves a setting to the form, which is stored as null. */
const BY_FORM = "form";

const labelled = (values) => values.map((value) => [value, capitalized(`${value}`)]);

/** `own` names what the form asks for, if it asks. */
function fillRule(id, own, values, chosen) {
  const options = [...(own ? [[BY_FORM, `${capitalized(own)} (form)`]] : []), ["", "Any"], ...labelled(values)];
  fillSelect(byId(id), options, chosen === null && own ? BY_FORM : chosen || "");
}

let drawn;

function draw() {
  for (const id of ["title", "about"]) if (byId(id).value !== poem[id]) byId(id).value = poem[id];
  document.title = poem.title.trim() || poem.text.trim() ? `${titleOf(poem)} – Fairverse` : "Fairverse";
  if (drawn === poem.settings) return;
  const { form, scheme, syllables, metre, mood, mark } = (drawn = poem.settings);
  const own = FORMS[form];
  byId("form").value = form;
  fillSelect(byId("scheme"), own.schemes.map((value) => [value, value || "None"]), scheme);
  fillRule("syllables", own.syllables?.join("-"), SYLLABLES, syllables);
  fillRule("metre", own.metre, METRES, metre);
  byId("mood").value = mood;
  byId("mark").checked = mark;
}

export function startSettings() {
  fillSelect(byId("form"), Object.entries(FORMS).map(([value, { name }]) => [value, name]));
  fillSelect(byId("mood"), [["", "Any"], ...labelled(MOODS)]);
  const readers = {
    form: ({ value }) => ({ form: value, scheme: FORMS[value].schemes[0], syllables: null, metre: null }),
    scheme: ({ value }) => ({ scheme: value }),
    syllables: ({ value }) => ({ syllables: value === BY_FORM ? null : Number(value) }),
    metre: ({ value }) => ({ metre: value === BY_FORM ? null : value }),
    mood: ({ value }) => ({ mood: value }),
    mark: ({ checked }) => ({ mark: checked }),
  };
  for (const [id, read] of Object.entries(readers)) byId(id).onchange = ({ target }) => editSettings(read(target));
  for (const id of ["title", "about"]) byId(id).oninput = ({ target }) => edit({ [id]: target.value }, true);
  byId("title").onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    focusEditor();
  };
  subscribe(draw);
}
