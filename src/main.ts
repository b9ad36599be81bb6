#!/usr/bin/env node
import { createProgram } from "./cli/program.js";
import { asDeconflictError } from "./model/errors.js";

try {
  await createProgram().parseAsync();
} catch (error) {
  process.stderr.write(`deconflict: ${asDeconflictError(error).explanation.replace(/\s*\n\s*/g, " ")}\n`);
  process.exitCode = 1;
}
