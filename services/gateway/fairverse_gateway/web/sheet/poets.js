// The choice of poets.
import { byId, element } from "../elements.js";
import { editSettings, poem, subscribe } from "../poem/current.js";
import { ServiceError, once } from "../server/api.js";

const MOST_POETS = 3;
const FIRST_CHOICE = ["Emily Dickinson", "Robert Frost", "Walt Whitman"];
const [dialog, list] = [byId("poets-dialog"), byId("poets")];

const listPoets = once("poets");
/** The bundle's poets, once the server has said. */
let names = null;

/** A poem keeps the names of poets that this bundle lacks, as another may have them. */
function chosen() {
  const own = (poem.settings.poets ?? FIRST_CHOICE).filter((name) => names?.includes(name) ?? true);
  return (own.length || poem.settings.poets ? own : names).slice(0, MOST_POETS);
}

function draw() {
  const poets = chosen();
  byId("choose-poets").textContent = poets.join(", ") || "Any poet";
  for (const box of list.querySelectorAll("input")) {
    box.checked = poets.includes(box.value);
    box.disabled = !box.checked && poets.length >= MOST_POETS;
  }
}

/** The chosen poets that this bundle has. */
export async function chosenPoets() {
  const { poets } = await listPoets();
  if (!names) {
    names = poets.map((poet) => poet.name);
    const onchange = () => editSettings({ poets: [...list.querySelectorAll(":checked")].map((box) => box.value) });
    list.replaceChildren(...names.map((value) => element("label", {}, element("input", { type: "checkbox", value, onchange }), value)));
    draw();
  }
  return chosen();
}

async function choose() {
  dialog.showModal();
  try {
    await chosenPoets();
  } catch (error) {
    if (!(error instanceof ServiceError)) throw error;
    list.textContent = `The poets cannot be listed: ${error.message}.`;
  }
}

export function startPoets() {
  byId("choose-poets").onclick = choose;
  subscribe(draw);
}
