// The tabs of the panel beside the poem, and the keys that move among its offers.
import { byId } from "../elements.js";
import { subscribe } from "../poem/current.js";
import { scanEvents } from "../sheet/scansion.js";
import { compare } from "./compare.js";
import { drawHeadings } from "./headings.js";
import { pool } from "./pool.js";
import { rewrite } from "./rewrite.js";
import { clearLookup, rhymes } from "./rhymes.js";
import { written } from "./written.js";

const SECTIONS = [written, pool, rhymes, rewrite, compare];
const STEPS = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 };
const tabs = [...document.querySelectorAll("[role=tab]")];

const panelOf = (tab) => byId(tab.getAttribute("aria-controls"));
const shownPanel = () => tabs.map(panelOf).find((panel) => !panel.hidden);
const offers = () => [...shownPanel().querySelectorAll("section:not([hidden]) .results:not([inert]) .offer")];

function follow() {
  drawHeadings();
  SECTIONS.forEach((section) => section.follow());
}

function select(chosen) {
  for (const tab of tabs) {
    Object.assign(tab, { ariaSelected: tab === chosen, tabIndex: tab === chosen ? 0 : -1 });
    panelOf(tab).hidden = tab !== chosen;
  }
  clearLookup();
  follow();
}

/** Until there is an offer the panel holds the focus, and then passes it on. */
const focusOffer = () => (offers()[0] ?? shownPanel()).focus();

/** `name` is "lines", "rhymes", "rewrite" or "compare". */
export function focusTool(name) {
  select(byId(`tab-${name}`));
  focusOffer();
}

export function startPanel() {
  tabs.forEach((tab, at) => {
    tab.onclick = () => select(tab);
    tab.onkeydown = ({ key }) => {
      if (!["ArrowLeft", "ArrowRight"].includes(key)) return;
      const other = tabs.at((at + STEPS[key]) % tabs.length);
      select(other);
      other.focus();
    };
  });
  byId("tools").addEventListener("results", () => document.activeElement === shownPanel() && focusOffer());
  byId("tools").onkeydown = (event) => {
    const all = offers();
    if (!STEPS[event.key] || !(all.includes(event.target) || event.target === shownPanel())) return;
    all[all.indexOf(event.target) + STEPS[event.key]]?.focus();
    event.preventDefault();
  };
  // A tap on a button would take the focus from the poem, and close a phone's keyboard.
  byId("tools").onmousedown = (event) => event.target.closest("button") && event.preventDefault();
  scanEvents.addEventListener("change", follow);
  document.addEventListener("visibilitychange", follow);
  subscribe(follow);
}
