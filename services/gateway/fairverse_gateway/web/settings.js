// The choice of poets, form, rhyme scheme, length, metre and mood.
import * as api from "./api.js";
import { byId, element, fillSelect } from "./dom.js";
import { FORMS } from "./forms.js";
import { adjust, change, poem, subscribe } from "./poem.js";

const MOST_POETS = 3;
const FIRST_CHOICE = ["Emily Dickinson", "Robert Frost", "Walt Whitman"];

const anyOf = (values) => [["", "Any"], ...values.map((value) => [value, `${value}`.replace(/^./, (c) => c.toUpperCase())])];

/** The chosen poets that this bundle has. It also fills the picker, once the server has answered. */
export async function chosenPoets() {
  const names = (await api.poets()).poets.map((poet) => poet.name);
  if (!byId("poets").children.length) {
    const box = (value) => element("input", { type: "checkbox", value, onchange: pickPoets });
    byId("poets").append(...names.map((name) => element("label", {}, box(name), ` ${name}`)));
    const kept = (poem.settings.poets ?? FIRST_CHOICE).filter((name) => names.includes(name));
    adjust((own) => (own.settings.poets = kept.length || own.settings.poets ? kept : names.slice(0, MOST_POETS)));
  }
  return (poem.settings.poets ?? []).filter((name) => names.includes(name));
}

function pickPoets() {
  change((own) => (own.settings.poets = [...byId("poets").querySelectorAll(":checked")].map((box) => box.value)));
}

function draw() {
  const { form, scheme, syllables, metre, mood, mark } = poem.settings;
  const poets = poem.settings.poets ?? [];
  fillSelect(byId("scheme"), FORMS[form].schemes.map((value) => [value, value || "None"]), scheme);
  for (const [id, value] of Object.entries({ form, syllables: syllables || "", metre, mood })) byId(id).value = value;
  byId("mark").checked = mark;
  byId("poet-summary").textContent = poets.join(" · ") || "Any poet";
  for (const box of byId("poets").querySelectorAll("input")) {
    box.checked = poets.includes(box.value);
    box.disabled = !box.checked && poets.length >= MOST_POETS;
  }
}

export function startSettings() {
  fillSelect(byId("form"), Object.entries(FORMS).map(([value, { name }]) => [value, name]));
  fillSelect(byId("syllables"), anyOf([4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14]));
  fillSelect(byId("metre"), anyOf(["iambic", "trochaic", "anapestic", "dactylic"]));
  fillSelect(byId("mood"), anyOf(["positive", "neutral", "negative"]));
  const readers = {
    form: ({ value }) => ({ form: value, scheme: FORMS[value].schemes[0] }),
    scheme: ({ value }) => ({ scheme: value }),
    syllables: ({ value }) => ({ syllables: Number(value) }),
    metre: ({ value }) => ({ metre: value }),
    mood: ({ value }) => ({ mood: value }),
    mark: ({ checked }) => ({ mark: checked }),
  };
  for (const [id, read] of Object.entries(readers)) {
    byId(id).onchange = (event) => change((own) => Object.assign(own.settings, read(event.target)));
  }
  subscribe(draw);
}
