// The panel beside the poem: runs the chosen tool, and shows that it is loading or that it failed.
import { ServiceError } from "./api.js";
import { compare } from "./compare.js";
import { byId, debounced, element } from "./dom.js";
import { next } from "./next.js";
import { pause, subscribe } from "./poem.js";
import { rewrite } from "./rewrite.js";
import { showWritten, startWritten } from "./written.js";

const TOOLS = { next, rewrite, compare };
const RETRY_MILLISECONDS = 5000;
const tabs = [...document.querySelectorAll("[role=tab]")];
const [results, status] = [byId("results"), byId("status")];

let tool = next;
let shownKey = "";
let isWaiting = false;
let running = new AbortController();

function show({ nodes = [], status: text = "", failed = false, deadEnd = false }) {
  results.replaceChildren(...nodes.filter(Boolean));
  results.ariaBusy = "false";
  results.inert = false;
  status.textContent = text;
  status.classList.toggle("down", failed);
  status.classList.toggle("dead-end", deadEnd);
}

async function load() {
  isWaiting = false;
  running.abort();
  const { signal } = (running = new AbortController());
  results.ariaBusy = "true";
  if (!results.children.length) status.textContent = "Looking for lines…";
  try {
    const found = await tool.load(signal);
    if (!signal.aborted) show(found);
  } catch (error) {
    if (signal.aborted) return;
    if (!(error instanceof ServiceError)) throw error;
    const advice = error.isDown ? " Your poem is safe, and you can go on writing." : "";
    show({ status: `No lines for now: ${error.message}.${advice}`, failed: true, nodes: [element("p", {}, element("button", { onclick: load }, "Try again"))] });
    if (error.isDown) setTimeout(() => signal.aborted || load(), RETRY_MILLISECONDS);
  }
}

const loadSoon = debounced(load, pause);

function follow() {
  const key = JSON.stringify(tool.key());
  // A space changes no request, but shows that the writer is still typing.
  if (key === shownKey) return isWaiting && loadSoon();
  [shownKey, isWaiting] = [key, true];
  running.abort();
  byId("controls").replaceChildren(element("div", { className: "actions" }, ...tool.controls(load)));
  // What is on show was for another line, and could break this one's rhyme.
  results.ariaBusy = "true";
  results.inert = true;
  loadSoon();
}

function select(chosen) {
  for (const tab of tabs) Object.assign(tab, { ariaSelected: tab === chosen, tabIndex: tab === chosen ? 0 : -1 });
  byId("panel").setAttribute("aria-labelledby", chosen.id);
  [tool, shownKey] = [TOOLS[chosen.dataset.tool], ""];
  show({ status: "Looking for lines…" });
  showWritten(tool === next);
  follow();
}

const offers = () => [...document.querySelectorAll("#written:not([hidden]) .verse, #results:not([inert]) button")];

export function focusDesk() {
  (offers()[0] ?? tabs.find((tab) => tab.tabIndex === 0)).focus();
}

export function startDesk() {
  tabs.forEach((tab, at) => {
    tab.onclick = () => select(tab);
    tab.onkeydown = ({ key }) => {
      const other = tabs.at((at + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0)) % tabs.length);
      if (other === tab) return;
      select(other);
      other.focus();
    };
  });
  byId("panel").onkeydown = (event) => {
    const buttons = offers();
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step || !buttons.includes(event.target)) return;
    buttons[buttons.indexOf(event.target) + step]?.focus();
    event.preventDefault();
  };
  startWritten();
  select(tabs[0]);
  subscribe(follow);
}
