// Writes the bundle, and the licence of each package in it, to the composer's vendor folder.
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const VENDOR = "../fairverse_gateway/web/vendor";

const { metafile } = await build({
  entryPoints: ["exports.js"],
  outfile: `${VENDOR}/codemirror.js`,
  banner: { js: "// CodeMirror 6, built by `make codemirror`. Its licences are in LICENSES.txt." },
  bundle: true,
  format: "esm",
  minify: true,
  metafile: true,
});

const folders = Object.keys(metafile.inputs).flatMap((path) => path.match(/^node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
const licences = [...new Set(folders)].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  return `${name} ${version}\n\n${readFileSync(`${folder}/LICENSE`, "utf8").trim()}\n`;
});
writeFileSync(`${VENDOR}/LICENSES.txt`, licences.join(`\n${"-".repeat(72)}\n\n`));
