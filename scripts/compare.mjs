import { readOptions } from "../compare/options.mjs";
import { setUp } from "./setup.mjs";

const options = readOptions();
setUp();
const { compare } = await import("../compare/main.mjs");
process.exitCode = await compare(options).catch((error) => {
  console.error(`deconflict: ${error.message}`);
  return 2;
});
