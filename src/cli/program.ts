import { Command, InvalidArgumentError } from "commander";
import { VERSION } from "../model/version.js";
import { addSettingFlags, flagsOf } from "./flags.js";

/** One line. The value of a misspelt `--flag=VALUE` is left out, since it may be a secret. */
function usageError(message: string): string {
  const withoutValue = message.replace(/(unknown option '[^=']*)=.*'/, "$1'");
  return `deconflict: ${withoutValue.replace(/^error: /, "").replace(/\n(?=.)/g, " ")}`;
}

function positiveCount(value: string): number {
  if (/^[1-9]\d{0,8}$/.test(value)) return Number(value);
  throw new InvalidArgumentError("Expected a whole number from 1.");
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

  const replay = program
    .command("replay")
    .description("run the gate's checks over past merges, to measure the alarm rate")
    .option(
      "--repo <PATH>",
      "the repository, or its name in the config file (default: the one around the current folder)",
    )
    .option("--merges <N>", "how many of the newest diverged merges to examine", positiveCount, 200)
    .option("--ref <REF>", "whose history to read (default: the base branch)")
    .option("--json", "print the whole report as JSON")
    .action(async (options, command: Command) => (await import("./replay.js")).runReplay(flagsOf(command), options));
  addSettingFlags(replay, ["config", "git_path", "git_timeout", "logical_timeout", "parser_threads"]);

  return program;
}
