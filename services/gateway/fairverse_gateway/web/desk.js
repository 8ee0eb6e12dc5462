// The panel beside the poem: runs the chosen tool, and shows that it is loading or that it failed.
import { ServiceError } from "./api.js";
import { compare } from "./compare.js";
import { byId, debounced, element } from "./dom.js";
import { next } from "./next.js";
import { subscribe } from "./poem.js";
import { rewrite } from "./rewrite.js";

const TOOLS = { next, rewrite, compare };
const RETRY_MILLISECONDS = 5000;
const tabs = [...document.querySelectorAll("[role=tab]")];
const [results, status] = [byId("results"), byId("status")];

let tool = next;
let shownKey = "";
let running = new AbortController();

function show({ nodes = [], status: text = "", failed = false }) {
  results.replaceChildren(...nodes.filter(Boolean));
  results.ariaBusy = "false";
  results.inert = false;
  status.textContent = text;
  status.classList.toggle("down", failed);
}

async function load() {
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

const loadSoon = debounced(load, 250);

function follow() {
  const key = JSON.stringify(tool.key());
  if (key === shownKey) return;
  shownKey = key;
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
  follow();
}

export function focusDesk() {
  ((!results.inert && results.querySelector("button")) || tabs.find((tab) => tab.tabIndex === 0)).focus();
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
  results.onkeydown = (event) => {
    const buttons = [...results.querySelectorAll("button")];
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step) return;
    buttons[buttons.indexOf(event.target) + step]?.focus();
    event.preventDefault();
  };
  select(tabs[0]);
  subscribe(follow);
}
