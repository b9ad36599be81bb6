import { Command } from "commander";
import { VERSION } from "../model/version.js";
import { addSettingFlags, flagsOf } from "./flags.js";

/** Each command's code is imported when it runs, so that no command pays for another's start-up. */
export function createProgram(): Command {
  const program = new Command("deconflict")
    .description("Finds collisions between coding agents that share a git repository, before their work lands")
    .version(VERSION)
    .configureOutput({
      outputError: (message, write) => write(`deconflict: ${message.replace(/^error: /, "").replace(/\n(?=.)/g, " ")}`),
    });

  addSettingFlags(program.command("serve"))
    .description("run the HTTP service")
    .action(async (_options, command: Command) => (await import("./serve.js")).serve(flagsOf(command)));

  return program;
}
