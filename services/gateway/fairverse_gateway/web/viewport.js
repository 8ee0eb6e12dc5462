// Fits the page to what a phone's keyboard leaves of the screen, so that the panel sits on top of the keyboard.
import { revealCursor } from "./sheet/editor.js";

const KEYBOARD_PIXELS = 150;

/** The greatest height seen at each width, which is the height with no keyboard. */
const fullHeights = new Map();

/** Chrome shrinks the page itself, as the viewport tag asks. Safari shrinks and pans only the visual viewport. */
function fit() {
  const { height, offsetTop, scale } = visualViewport;
  if (scale > 1) return;
  const root = document.documentElement;
  root.style.setProperty("--height", `${height}px`);
  root.style.setProperty("--top", `${offsetTop}px`);
  fullHeights.set(innerWidth, Math.max(height, fullHeights.get(innerWidth) ?? 0));
  root.classList.toggle("keyboard", matchMedia("(pointer: coarse)").matches && fullHeights.get(innerWidth) - height > KEYBOARD_PIXELS);
}

export function startViewport() {
  visualViewport.addEventListener("scroll", fit);
  visualViewport.addEventListener("resize", () => {
    fit();
    if (document.activeElement.closest("#editor")) revealCursor();
  });
  fit();
}
