import { returnToCallersFolder, setUp } from "./setup.mjs";

setUp();
returnToCallersFolder();

// npm passes a signal on to its shell, and some shells die of it without passing it on to this process.
const parent = process.ppid;
setInterval(() => {
  if (process.ppid !== parent) process.kill(process.pid, "SIGTERM");
}, 250).unref();

process.argv.splice(2, 0, "serve");
await import("../dist/main.js");
