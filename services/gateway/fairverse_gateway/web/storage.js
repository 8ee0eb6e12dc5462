// The browser's storage, which may be full or forbidden. What it refuses is held in memory until the tab closes.

class Store {
  #area;
  #refused = new Map();

  constructor(area) {
    this.#area = area;
  }

  /** Merely naming a forbidden storage area throws. */
  #attempt(use, otherwise) {
    try {
      return use(window[this.#area]);
    } catch {
      return otherwise;
    }
  }

  get isFailing() {
    return this.#refused.size > 0;
  }

  keys() {
    return [...new Set([...this.#attempt(Object.keys, []), ...this.#refused.keys()])];
  }

  get(key) {
    return this.#refused.get(key) ?? this.#attempt((area) => area.getItem(key), null);
  }

  /** Whether the browser has now stored everything, including what it refused before. */
  set(key, value) {
    this.#refused.set(key, value);
    for (const [name, held] of this.#refused) {
      this.#attempt((area) => {
        area.setItem(name, held);
        this.#refused.delete(name);
      });
    }
    return !this.isFailing;
  }

  remove(key) {
    this.#refused.delete(key);
    this.#attempt((area) => area.removeItem(key));
  }
}

export const browserStore = new Store("localStorage");
export const tabStore = new Store("sessionStorage");

/** `crypto.randomUUID` is missing from a page served over plain HTTP beyond loopback. */
export const randomId = () => [...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36)).join("");
