import { Command, CommanderError } from "commander";
import { asDeconflictError } from "../../model/errors.js";
import { VERSION } from "../../model/version.js";
import { addDataCommands } from "./data-commands.js";
import { addSettingFlags, flagsOf, positiveCount, withExamples } from "./flags.js";
import { addLocalCommands, LOCAL_SETTINGS, spellOutLogical } from "./local-commands.js";
import { addRemoteCommands } from "./remote-commands.js";
import { addSetupCommands } from "./setup-commands.js";
import { EXIT, loggable, print } from "./terminal.js";
import { addWorkerCommand } from "./worker-command.js";

/** One line. The value of a misspelt `--flag=VALUE` is left out, since it may be a secret. */
function usageError(message: string): string {
  const withoutValue = message.replace(/(unknown option '[^=']*)=.*'/, "$1'");
  return errorLine(withoutValue.replace(/^error: /, ""));
}

function errorLine(message: string): string {
  return `deconflict: ${loggable(message.trim().replace(/\s*\n\s*/g, " "))}\n`;
}

/** Each command's code is imported when it runs, so that no command pays for another's start-up. */
export function createProgram(): Command {
  const program = new Command("deconflict")
    .description("Finds collisions between coding agents that share a git repository, before their work lands")
    .version(VERSION)
    .exitOverride()
    .configureOutput({
      writeOut: (text) => print(text.trimEnd()),
      outputError: (message, write) => write(usageError(message)),
    });

  withExamples(addSettingFlags(program.command("serve")), ["serve --repo api=../api --repo web=../web --port 8080"])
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
  withExamples(addSettingFlags(replay, LOCAL_SETTINGS), ["replay --repo ../api --merges 500"]);

  addSetupCommands(program);
  addLocalCommands(program);
  addRemoteCommands(program);
  addWorkerCommand(program);
  addDataCommands(program);
  return withExamples(program, [
    "init --write",
    "check main agent/login",
    "matrix 'agent/*'",
    "serve --repo .",
    "conflicts",
    "help check",
  ]);
}

/** Runs one command line, and sets the exit status. */
export async function run(args: string[]): Promise<void> {
  try {
    await createProgram().parseAsync(spellOutLogical(args), { from: "user" });
  } catch (error) {
    const reported = error instanceof CommanderError;
    if (reported && error.exitCode === 0) return;
    if (!reported) process.stderr.write(errorLine(asDeconflictError(error).explanation));
    // These give no verdict, so for them 1 cannot be mistaken for a conflict.
    process.exitCode = ["serve", "worker", "replay"].includes(args[0] ?? "") ? 1 : EXIT.unknown;
  }
}
