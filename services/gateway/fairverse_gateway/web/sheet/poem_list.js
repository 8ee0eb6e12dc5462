// The dialog that lists the poems: open, rename, delete, restore, import and export.
import { button, byId, counted, downloadFile, element } from "../elements.js";
import { notify } from "../notices.js";
import { currentId, edit, isBlank, open, openLatest, reread, startNew } from "../poem/current.js";
import { asJson, readPoems } from "../poem/files.js";
import { FormatError, titleOf } from "../poem/format.js";
import { FORMS } from "../poem/forms.js";
import * as library from "../poem/library.js";
import { versesOf } from "../poem/slots.js";
import { browserStore } from "../storage.js";
import { focusEditor } from "./editor.js";
import { warnIfUnsaved } from "./saving.js";

const [dialog, status] = [byId("poems-dialog"), byId("poems-status")];

/** Reads the poem afresh, as another tab may have edited it since the list was drawn. */
function update(id, fields, isDeleted) {
  const record = library.read(id);
  if (record?.poem) library.write(record, { ...record.poem, ...fields }, { isDeleted, modified: record.modified });
}

function focusRow(id) {
  (dialog.querySelector(`[data-id="${CSS.escape(id)}"] button`) ?? byId("import")).focus();
}

function openPoem(id) {
  const record = library.read(id);
  if (record?.poem && id !== currentId()) open(record);
  dialog.close();
  focusEditor();
}

function rename(row, { id, poem }) {
  const input = element("input", { value: poem.title, ariaLabel: "New title", maxLength: 200, placeholder: titleOf(poem) });
  const finish = () => {
    draw();
    focusRow(id);
  };
  const onsubmit = (event) => {
    event.preventDefault();
    if (id === currentId()) edit({ title: input.value });
    else update(id, { title: input.value });
    finish();
  };
  row.replaceChildren(element("form", { onsubmit }, input, element("button", {}, "Save"), button("Cancel", finish)));
  input.select();
}

function restore(id) {
  update(id, {}, false);
  reread();
  status.replaceChildren();
  draw();
  focusRow(id);
}

function remove({ id, poem }) {
  update(id, {}, true);
  if (id === currentId()) openLatest();
  draw();
  status.replaceChildren(`“${titleOf(poem)}” was deleted. `, button("Undo", () => restore(id)));
  status.lastChild.focus();
}

function erase(id, name) {
  if (!confirm(`Erase ${name} for good? This cannot be undone.`)) return;
  library.erase(id);
  status.replaceChildren();
  draw();
  focusRow(id);
}

function row(record) {
  const { id, poem, raw, problem, modified, isDeleted } = record;
  const item = element("li");
  item.dataset.id = id;
  const name = poem ? `“${titleOf(poem)}”` : "the unreadable poem";
  const action = (verb, onclick) => button(verb, onclick, { ariaLabel: `${verb} ${name}`, className: "quiet" });
  if (problem) {
    const text = element("span", { className: "name" }, "A poem that cannot be opened", element("small", {}, `It is kept as it was: ${problem}.`));
    item.append(text, action("Download", () => downloadFile("poem.json", raw, "application/json")), action("Erase", () => erase(id, name)));
    return item;
  }
  const date = new Date(modified).toLocaleDateString(undefined, { dateStyle: "medium" });
  const facts = [FORMS[poem.settings.form].name, counted(versesOf(poem.text).length, "line"), date].join(" · ");
  const label = [element("span", { className: "title" }, titleOf(poem)), " ", element("small", {}, facts)];
  if (isDeleted) {
    item.append(element("span", { className: "name" }, ...label), action("Restore", () => restore(id)), action("Erase", () => erase(id, name)));
  } else {
    const opener = element("button", { className: "name", ariaCurrent: id === currentId(), onclick: () => openPoem(id) }, ...label);
    item.append(opener, action("Rename", () => rename(item, record)), action("Delete", () => remove(record)));
  }
  return item;
}

function draw() {
  const records = library.list();
  byId("poem-list").replaceChildren(...records.filter((record) => !record.isDeleted).map(row));
  byId("deleted-list").replaceChildren(...records.filter((record) => record.isDeleted).map(row));
  byId("deleted").hidden = !byId("deleted-list").children.length;
  warnIfUnsaved();
}

const keptPoems = () => library.list().filter((record) => record.poem && !record.isDeleted).map((record) => record.poem);

/** Gives what happened, in words. An import only adds, and never changes a poem that is here. */
async function importFile(file) {
  try {
    const poems = await readPoems(file);
    const content = ({ title, text }) => JSON.stringify([title, text.trimEnd()]);
    const known = new Set(keptPoems().map(content));
    const fresh = poems.filter((poem) => !known.has(content(poem)));
    fresh.toReversed().forEach((poem) => library.add(poem));
    const skipped = poems.length - fresh.length;
    return `${file.name}: ${counted(fresh.length, "poem")} imported${skipped ? `, ${skipped} already here` : ""}.`;
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    return `${file.name} was not imported: ${error.message}.`;
  }
}

async function importFiles({ target }) {
  const outcomes = [];
  for (const file of [...target.files]) outcomes.push(await importFile(file));
  if (browserStore.isFailing) outcomes.push("The browser’s storage is full or forbidden, so keep your files.");
  target.value = "";
  status.textContent = outcomes.join(" ");
  draw();
}

export function showPoems() {
  reread();
  status.replaceChildren();
  draw();
  dialog.showModal();
  focusRow(currentId());
}

function startAnother() {
  if (!isBlank()) {
    startNew();
    notify("A new poem. The last one is in Poems.");
  }
  focusEditor();
}

export function startPoemList() {
  byId("show-poems").onclick = showPoems;
  byId("new").onclick = startAnother;
  byId("import").onclick = () => byId("import-file").click();
  byId("import-file").onchange = importFiles;
  byId("export").onclick = () => downloadFile("fairverse-poems.json", asJson(keptPoems()), "application/json");
}
