// Poems to and from files: one as plain text, or all of them as JSON.
import { creditsByVerse, describeCredit } from "./credits.js";
import { FORMAT, FormatError, checkFormat, newPoem, parseJson, readPoem, serializable } from "./format.js";

const MAX_FILE_MEGABYTES = 5;

export const fileStem = (title) => title.match(/[\p{L}\p{N}]+/gu)?.join("-").toLowerCase().slice(0, 80) ?? "poem";

export function asText(poem) {
  const { title, text, settings } = poem;
  const credits = creditsByVerse(poem);
  const lines = text.trimEnd().split("\n").map((line) => {
    const credit = settings.mark && credits.get(line.trim());
    return credit ? `${line}  [${describeCredit(credit)}]` : line;
  });
  return `${title.trim() ? `${title.trim()}\n\n` : ""}${lines.join("\n")}\n`;
}

export const asJson = (poems) => `${JSON.stringify({ format: FORMAT, poems: poems.map(serializable) }, null, 2)}\n`;

/** The first line is the title if the file is named for it, as a downloaded one is. Otherwise the file's name is. */
function fromText(content, name) {
  const stem = name.replace(/( \(\d+\))?\.\w+$/, "");
  const [, first, rest] = content.match(/^(.+)\n\n([^]*)$/) ?? [];
  const [title, body] = first && fileStem(first) === fileStem(stem) ? [first, rest] : [stem, content];
  const text = body.trimEnd();
  return newPoem({ title, text, cursor: text.length, settings: { ...newPoem().settings, form: "free", scheme: "" } });
}

function fromJson(content) {
  const found = parseJson(content);
  checkFormat(found);
  return Array.isArray(found.poems) ? found.poems.map(readPoem) : [readPoem(found)];
}

async function decoded(file) {
  const bytes = await file.arrayBuffer().catch(() => {
    throw new FormatError("the browser cannot read it");
  });
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[new Uint8Array(bytes.slice(0, 2)).join()] ?? "utf-8";
  try {
    const content = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    if (!content.includes("\0")) return content.replace(/\r\n?/g, "\n");
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
  }
  throw new FormatError("it is not plain text in UTF-8");
}

/** Every poem in the file, or a `FormatError` if any cannot be read. */
export async function readPoems(file) {
  if (file.size > MAX_FILE_MEGABYTES * 2 ** 20) throw new FormatError(`it is larger than ${MAX_FILE_MEGABYTES} MB`);
  const content = await decoded(file);
  if (!content.trim()) throw new FormatError("it is empty");
  return /\.json$/i.test(file.name) || /^\s*\{\s*"format"/.test(content) ? fromJson(content) : [fromText(content, file.name)];
}
