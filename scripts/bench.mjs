import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { ROOT, returnToCallersFolder, setUp } from "./setup.mjs";

setUp();
returnToCallersFolder();
const { status } = spawnSync(process.execPath, [join(ROOT, "bench/run.mjs"), ...process.argv.slice(2)], {
  stdio: "inherit",
});
process.exitCode = status ?? 1;
