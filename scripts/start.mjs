import { returnToCallersFolder, setUp } from "./setup.mjs";

setUp();
returnToCallersFolder();
// The service runs in this process, so that signals reach it directly.
process.argv.splice(2, 0, "serve");
await import("../dist/main.js");
