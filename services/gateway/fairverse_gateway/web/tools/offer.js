// A suggested line, as a button that puts it in the poem.
import { element } from "../elements.js";
import { fillSlot } from "../sheet/editor.js";

export function lineButton(text, onclick, note) {
  const button = element("button", { className: "offer", onclick }, element("span", { className: "verse" }, text), note && " ", note);
  // On a phone the button is as wide as its text needs to fit on two rows.
  button.style.setProperty("--letters", text.length);
  return element("li", {}, button);
}

/** `slot` gives the place at the time of the click. `own` is the writer's opening that the line completes. */
export function offer({ text, poet, rhyme }, slot, own = "") {
  const note = element("small", {}, rhyme === "slant" && "near rhyme · ", element("span", { className: "poet" }, `after ${poet}`));
  return lineButton(text, () => fillSlot(slot(), text, { text, poet, own }), note);
}
