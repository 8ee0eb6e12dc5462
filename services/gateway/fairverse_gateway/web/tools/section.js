// A part of the panel that is filled from the server. It loads when what it asks for changes, and reports failure.
import { button, element } from "../elements.js";
import { ServiceError } from "../server/api.js";
import { askForKey, keyEvents } from "../server/key.js";
import { RETRY_MILLISECONDS, pause as usualPause } from "../timing.js";

export const DEGRADED = "A service failed, so some lines are left out.";

function failureNotice(error, retry) {
  const action = error.code === "UNAUTHENTICATED" ? button("Enter a key", askForKey) : button("Try again", retry);
  return element("span", { className: "failure" }, `No help for now: ${error.message}. You can go on writing. `, action);
}

export class Section {
  #root;
  #tool;
  #key = null;
  #timer;
  #isWaiting = false;
  #hasFailed = false;
  #running = new AbortController();

  /**
   * `root` holds a `.status` and a `.results`. The `tool` has:
   * - `key()`: all that its results depend on, as JSON values;
   * - `load(signal)`: gives {nodes, status}, and without `nodes` leaves the results as it has filled them;
   * - optionally `prepare()`, called as soon as the key changes; `pause()`; and `explain(error)`, for a failure's own words.
   */
  constructor(root, tool) {
    [this.#root, this.#tool] = [root, tool];
    [this.status, this.results] = [root.querySelector(".status"), root.querySelector(".results")];
    keyEvents.addEventListener("entered", () => this.#hasFailed && this.reload());
  }

  /** To be called at any change. Nothing is asked for while the section, or the page, is hidden. */
  follow() {
    if (document.hidden || this.#root.closest("[role=tabpanel]").hidden) {
      if (this.results.ariaBusy === "true" || this.#hasFailed) this.#key = null;
      return this.#stop();
    }
    const key = JSON.stringify(this.#tool.key());
    if (key !== this.#key) {
      this.#key = key;
      this.#withdraw();
      this.#tool.prepare?.();
    } else if (!this.#isWaiting) {
      return;
    }
    // A space changes no key, but shows that the writer is still typing.
    this.#isWaiting = true;
    this.#loadAfter((this.#tool.pause ?? usualPause)());
  }

  reload() {
    this.#withdraw();
    this.#load();
  }

  #stop() {
    clearTimeout(this.#timer);
    this.#isWaiting = false;
    this.#running.abort();
  }

  /** What is on show was for another line, and could break this one's rhyme. */
  #withdraw() {
    this.#stop();
    Object.assign(this.results, { ariaBusy: "true", inert: true });
  }

  #loadAfter(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#load(), milliseconds);
  }

  #show({ nodes, status = "" }) {
    // Writing the same message again would take the focus from its button, and have it read out twice.
    if (this.status.textContent !== (status.textContent ?? status)) this.status.replaceChildren(status);
    if (nodes) this.results.replaceChildren(...nodes.filter(Boolean));
    Object.assign(this.results, { ariaBusy: "false", inert: false });
    this.#root.dispatchEvent(new Event("results", { bubbles: true }));
  }

  async #load() {
    this.#stop();
    this.#hasFailed = false;
    const { signal } = (this.#running = new AbortController());
    if (!this.results.textContent && !this.status.textContent) this.status.textContent = "Looking…";
    try {
      const found = await this.#tool.load(signal);
      if (!signal.aborted) this.#show(found);
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof ServiceError)) throw error;
      this.#hasFailed = true;
      const retry = () => {
        this.status.textContent = "Trying again…";
        this.reload();
      };
      const usual = { nodes: [], status: failureNotice(error, retry), retries: error.isTemporary };
      const outcome = this.#tool.explain?.(error) ?? usual;
      this.#show(outcome);
      if (outcome.retries) this.#loadAfter(RETRY_MILLISECONDS);
    }
  }
}
