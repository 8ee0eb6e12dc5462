// The poem's lines, with their syllables, stresses and rhyme letters.
import { call } from "./api.js";
import { byId, debounced, element } from "./dom.js";
import { place } from "./forms.js";
import { adjust, change, pause, poem, subscribe } from "./poem.js";

const MAX_TEXT_CHARS = 1000;
const MAX_TEXTS = 1024;
const list = byId("lines");
let scans = new Map();

export function focusLine() {
  const input = list.children[poem.current].querySelector("textarea");
  input.focus();
  input.setSelectionRange(input.value.length, input.value.length);
}

function restructure(edit) {
  change(edit);
  focusLine();
}

function move(at, by) {
  if (!poem.lines[at + by]) return;
  restructure((own) => {
    own.lines.splice(at + by, 0, ...own.lines.splice(at, 1));
    own.current = at + by;
  });
}

function remove(at) {
  restructure((own) => {
    own.lines.splice(at, 1);
    own.current = at - 1;
  });
}

/** Pasted text may hold several lines, and a line past the limit is broken rather than cut. */
function type(at, typed) {
  // Several lines inserted at once, as by dictation, fire further events after the first has split them.
  if (typed === poem.lines[at].text) return;
  const pieces = typed.match(new RegExp(`.{1,${MAX_TEXT_CHARS}}`, "gu")) ?? [""];
  const edit = (own) => {
    const [text, ...more] = pieces;
    own.lines.splice(at, 1, text ? { ...own.lines[at], text } : { text }, ...more.map((text) => ({ text })));
    own.current = at + more.length;
  };
  if (pieces.length > 1) restructure(edit);
  else change(edit, `line ${at}`);
}

function onKey(event, at) {
  const { selectionStart, selectionEnd, value } = event.target;
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (event.isComposing) return;
  if (event.key === "Enter") {
    restructure((own) => {
      const [before, after] = [value.slice(0, selectionStart), value.slice(selectionStart)];
      const splits = before.trim() && after.trim();
      if (splits) own.lines[at].text = before.trimEnd();
      if (splits || own.lines[at + 1]?.text !== "") {
        own.lines.splice(at + 1, 0, splits ? { ...own.lines[at], text: after.trimStart() } : { text: "" });
      }
      own.current = at + 1;
    });
  } else if (step && event.altKey) {
    move(at, step);
  } else if (step && !event.shiftKey && poem.lines[at + step]) {
    adjust((own) => (own.current = at + step));
    focusLine();
  } else if (event.key === "Backspace" && !value && !selectionEnd && at > 0) {
    remove(at);
  } else {
    return;
  }
  event.preventDefault();
}

function row(at) {
  const name = `line ${at + 1}`;
  const button = (label, sign, onclick) => element("button", { ariaLabel: label, title: label, onclick }, sign);
  return element(
    "li",
    {},
    element("span", { className: "letter", title: "Rhyme" }),
    element("textarea", {
      rows: 1,
      ariaLabel: `Line ${at + 1}`,
      oninput: (event) => type(at, event.target.value),
      onkeydown: (event) => onKey(event, at),
      onfocus: () => poem.current !== at && adjust((own) => (own.current = at)),
    }),
    element("span", { className: "count", title: "Syllables" }),
    element(
      "div",
      { className: "under" },
      element("span", { className: "stress", role: "img" }),
      element("small", { className: "source" }),
      element(
        "span",
        { className: "moves" },
        button(`Move ${name} up`, "↑", () => move(at, -1)),
        button(`Move ${name} down`, "↓", () => move(at, 1)),
        button(`Delete ${name}`, "×", () => remove(at)),
      ),
    ),
  );
}

function draw() {
  while (list.children.length > poem.lines.length) list.lastChild.remove();
  while (list.children.length < poem.lines.length) list.append(row(list.children.length));
  poem.lines.forEach(({ text, poet }, at) => {
    const item = list.children[at];
    const [input, letter, count, stress, source] = ["textarea", ".letter", ".count", ".stress", ".source"].map((part) =>
      item.querySelector(part),
    );
    const scan = text.trim() ? scans.get(at) : undefined;
    const wanted = poem.settings.syllables;
    if (input.value !== text) input.value = text;
    input.placeholder = at ? "…" : "Write a first line, or take one that is offered";
    item.classList.toggle("current", at === poem.current);
    item.classList.toggle("opens-stanza", place(poem.settings, at).opensStanza);
    letter.textContent = scan?.letter ?? "";
    count.textContent = scan ? `${scan.syllables}${wanted ? ` / ${wanted}` : ""}` : "";
    count.classList.toggle("off", Boolean(scan && wanted && scan.syllables !== wanted));
    stress.hidden = !scan?.stress;
    stress.textContent = scan?.stress.replaceAll("w", "○").replaceAll("s", "●") ?? "";
    stress.ariaLabel = `Stresses: ${[...(scan?.stress ?? "")].map((beat) => (beat === "s" ? "strong" : "weak")).join(" ")}`;
    source.textContent = poet ? `in the style of ${poet}` : "";
  });
  if (byId("title").value !== poem.title) byId("title").value = poem.title;
}

let scanned = "";

async function scan() {
  const written = poem.lines.map(({ text }, at) => ({ text, at })).filter(({ text }) => text.trim()).slice(0, MAX_TEXTS);
  const key = JSON.stringify(written);
  if (key === scanned || !written.length) return;
  scanned = key;
  try {
    const reply = await call("scan", { texts: written.map(({ text }) => text) });
    if (key !== scanned) return;
    scans = new Map(written.map(({ at }, row) => [at, { ...reply.scans[row], letter: reply.scheme[row] }]));
  } catch {
    // The suggestions already say that the server is down; stale marks would mislead.
    [scans, scanned] = [new Map(), ""];
  }
  draw();
}

export function startSheet() {
  byId("title").oninput = (event) => change((own) => (own.title = event.target.value), "title");
  subscribe(draw);
  subscribe(debounced(scan, pause));
}
