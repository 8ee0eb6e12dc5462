// How long the page waits before it asks the server.
import { lastChange } from "./poem/current.js";

export const RETRY_MILLISECONDS = 5000;
/** Longer than the gap between two keystrokes. */
export const TYPING_MILLISECONDS = 700;

const remaining = (afterTyping, otherwise) => Math.max(0, lastChange.time + (lastChange.isTyped ? afterTyping : otherwise) - performance.now());

export const pause = () => remaining(TYPING_MILLISECONDS, 120);

/** For the generator, whose every request costs seconds of CPU. */
export const longPause = () => remaining(1300, 400);
