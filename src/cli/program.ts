import { Command } from "commander";
import { VERSION } from "../model/version.js";
import { addSettingFlags, flagsOf } from "./flags.js";

/** One line. The value of a misspelt `--flag=VALUE` is left out, since it may be a secret. */
function usageError(message: string): string {
  const withoutValue = message.replace(/(unknown option '[^=']*)=.*'/, "$1'");
  return `deconflict: ${withoutValue.replace(/^error: /, "").replace(/\n(?=.)/g, " ")}`;
}

/** Each command's code is imported when it runs, so that no command pays for another's start-up. */
export function createProgram(): Command {
  const program = new Command("deconflict")
    .description("Finds collisions between coding agents that share a git repository, before their work lands")
    .version(VERSION)
    .configureOutput({ outputError: (message, write) => write(usageError(message)) });

  addSettingFlags(program.command("serve"))
    .description("run the HTTP service")
    .action(async (_options, command: Command) => (await import("./serve.js")).serve(flagsOf(command)));

  return program;
}
