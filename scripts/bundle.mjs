// `check` runs once and exits, and would spend most of that time loading some 400 modules. This makes them one.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const entry = fileURLToPath(new URL("../dist/cli/local.js", import.meta.url));

/** The error class must stay the one that `main.js` knows. */
const sharedErrors = {
  name: "shared-errors",
  setup: (bundler) =>
    bundler.onResolve({ filter: /\/model\/errors\.js$/ }, () => ({ path: "../model/errors.js", external: true })),
};

await build({
  entryPoints: [entry],
  // Written in place, two folders below the package like every module that it holds, so their relative paths still work.
  outfile: entry,
  allowOverwrite: true,
  bundle: true,
  minifyWhitespace: true,
  minifySyntax: true,
  platform: "node",
  format: "esm",
  external: ["web-tree-sitter", "piscina"],
  mainFields: ["module", "main"],
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  plugins: [sharedErrors],
  logLevel: "warning",
});
