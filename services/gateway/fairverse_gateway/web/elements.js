// Making elements, and the words that go in them.
export const byId = (id) => document.getElementById(id);

/** Strings become text nodes, so nothing that a writer or a model wrote is ever read as markup. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const button = (label, onclick, properties = {}) => element("button", { type: "button", onclick, ...properties }, label);

/** `options` are [value, label] pairs. */
export function fillSelect(select, options, chosen) {
  select.replaceChildren(...options.map(([value, label]) => element("option", { value }, label)));
  select.value = chosen;
}

export function downloadFile(name, content, type) {
  const href = URL.createObjectURL(new Blob([content], { type: `${type};charset=utf-8` }));
  element("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export const capitalized = (text) => text.replace(/^./, (letter) => letter.toUpperCase());

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const listed = (items) => new Intl.ListFormat("en-GB").format(items);
