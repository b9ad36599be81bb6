#!/usr/bin/env node
const args = process.argv.slice(2);

// An agent waits for `hook` at every edit, so it goes past the parser of the other commands.
if (args[0] === "hook" && !args.includes("--help") && !args.includes("-h")) {
  await (await import("./adapters/cli/hook.js")).runHook(args.slice(1));
} else {
  await (await import("./adapters/cli/program.js")).run(args);
}
