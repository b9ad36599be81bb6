import { loadConfig } from "../../dist/config.js";
import { startServer } from "../../dist/server.js";
import { GIT_ENV } from "../support/git.mjs";

const [repo, data_dir] = process.argv.slice(2);
const flags = { repo: [`app=${repo}`], data_dir, port: "0", log_level: "error" };
const { url } = await startServer(await loadConfig(flags, GIT_ENV));

// Sampled, because the system's own peak for a child starts at that of its parent.
let peak = 0;
setInterval(() => {
  peak = Math.max(peak, process.memoryUsage.rss());
}, 20);

process.on("message", () => process.send(peak / 1e6));
process.on("disconnect", () => process.exit());
process.send(url);
