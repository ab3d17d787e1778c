// Writes FILE.tree for each FILE that TypeScript's parser takes. The pinned
// TypeScript is a native program, so this is the copy that prettier bundles.
const fs = require("node:fs");
const { parse } = require("prettier/plugins/typescript").parsers.typescript;

const layout = new Set(["range", "loc", "raw", "extra", "comments", "tokens"]);

function meaning(key, value) {
  if (layout.has(key) || key.startsWith("__")) return undefined;
  if (typeof value === "bigint") return String(value);
  if (key === "key" && !this.computed) return String(value.name ?? value.value);
  if (key === "flags") return [...value].sort().join("");
  return Array.isArray(value) ? value.filter((node) => node?.type !== "EmptyStatement") : value;
}

for (const filepath of process.argv.slice(2)) {
  let tree;
  try {
    tree = parse(fs.readFileSync(filepath, "utf8"), { filepath });
  } catch {
    continue;
  }
  fs.writeFileSync(filepath + ".tree", JSON.stringify(tree, meaning, 1));
}
