// Freezes what a release offers, for test/release to hold every later build to.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { builtCheckout } from "../compare/checkout.mjs";
import { ROOT, setUp } from "./setup.mjs";

const [commit, ...rest] = process.argv.slice(2);
if (!commit || commit.startsWith("-") || rest.length > 0) {
  console.error("Usage: npm run surface -- COMMIT");
  process.exit(2);
}

setUp();
try {
  const { listSurface } = await import("../compare/surface/listing.mjs");
  const checkout = builtCheckout(commit);
  const { version } = JSON.parse(readFileSync(join(checkout, "package.json"), "utf8"));
  const file = `test/release/surface-${version}.txt`;
  // It never overwrites: a commit that still has a released version's number must not replace that release's promises.
  writeFileSync(join(ROOT, file), await listSurface(checkout), { flag: "wx" });
  console.log(`Wrote ${file}`);
} catch (error) {
  console.error(`deconflict: ${error.message}`);
  process.exitCode = 1;
}
