#!/usr/bin/env node
import { run } from "./adapters/cli/program.js";

await run(process.argv.slice(2));
