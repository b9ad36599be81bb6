// Loaded before the command line, to print the name of each variable of Deconflict's that it looks up.
import { writeSync } from "node:fs";

process.env = new Proxy(process.env, {
  get(env, name) {
    if (String(name).startsWith("DECONFLICT_")) writeSync(2, `reads ${name}\n`);
    return env[name];
  },
});
