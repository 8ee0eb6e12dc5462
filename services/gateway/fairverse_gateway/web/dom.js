export const byId = (id) => document.getElementById(id);

/** Strings become text nodes, so nothing that a writer or a model wrote is ever read as markup. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

/** `options` are [value, label] pairs. */
export function fillSelect(select, options, chosen) {
  select.replaceChildren(...options.map(([value, label]) => element("option", { value }, label)));
  select.value = chosen;
  return select;
}

/** `pause` gives the milliseconds to wait, at each call. */
export function debounced(work, pause) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, pause());
  };
}

export function notify(text) {
  byId("notice").textContent = text;
}
