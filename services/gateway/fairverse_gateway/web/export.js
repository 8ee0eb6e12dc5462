// The poem as plain text, to the clipboard or to a file.
import { element, notify } from "./dom.js";
import { place } from "./forms.js";
import { poem } from "./poem.js";

function asText() {
  const { title, lines, settings } = poem;
  const written = lines.slice(0, lines.findLastIndex((line) => line.text.trim()) + 1);
  const rows = written.map(({ text, poet, rewritten }, at) => {
    const source = poet ? `suggested in the style of ${poet}` : rewritten && "rewritten with Fairverse";
    return `${place(settings, at).opensStanza ? "\n" : ""}${text}${settings.mark && source ? `  [${source}]` : ""}`;
  });
  return `${title.trim() ? `${title.trim()}\n\n` : ""}${rows.join("\n")}\n`;
}

export async function copy() {
  try {
    await navigator.clipboard.writeText(asText());
    notify("Copied.");
  } catch {
    notify("This browser does not let the page copy. Download the poem instead.");
  }
}

export function download() {
  const href = URL.createObjectURL(new Blob([asText()], { type: "text/plain;charset=utf-8" }));
  const name = poem.title.match(/[\p{L}\p{N}]+/gu)?.join("-").toLowerCase() ?? "poem";
  element("a", { href, download: `${name}.txt` }).click();
  URL.revokeObjectURL(href);
}
