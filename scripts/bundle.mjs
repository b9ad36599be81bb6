// `check` runs once and exits, and would spend most of that time loading some 400 modules. This makes them one.
import { chmodSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const inDist = (path) => fileURLToPath(new URL(`../dist/${path}`, import.meta.url));
const entry = inDist("adapters/cli/local.js");

/** The error class must stay the one that `main.js` knows. */
const sharedErrors = {
  name: "shared-errors",
  setup: (bundler) =>
    bundler.onResolve({ filter: /\/model\/errors\.js$/ }, () => ({ path: "../model/errors.js", external: true })),
};

await build({
  entryPoints: [entry],
  // Two folders below the package, like each module in it that finds a file by a relative path.
  outfile: inDist("bundle/local.js"),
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
writeFileSync(entry, 'export * from "../../bundle/local.js";\n');
// Hooks start it through the link on PATH, which npm makes executable only once.
chmodSync(inDist("main.js"), 0o755);

const inDashboard = (path) => fileURLToPath(new URL(`../src/dashboard/${path}`, import.meta.url));
await build({
  entryPoints: [inDashboard("main.tsx"), inDashboard("style.css")],
  outdir: inDist("dashboard"),
  bundle: true,
  minify: true,
  format: "esm",
  banner: { js: "/*! Includes Preact, (c) Jason Miller, under the MIT licence */" },
  logLevel: "warning",
});
