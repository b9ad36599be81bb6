import { type Command, Option } from "commander";
import type { Flags } from "../../config.js";
import { addSettingFlags, flagsOf, withExamples } from "./flags.js";
import { FORMAT_NAMES } from "./formats/names.js";

export const LOCAL_SETTINGS: (keyof Flags)[] = [
  "config",
  "git_path",
  "git_timeout",
  "logical_timeout",
  "parser_threads",
];

const MODES = ["off", "warn", "block"];

/** Commander would take whatever follows a bare `--logical` as its value, even a ref. */
export function spellOutLogical(args: string[]): string[] {
  if (args[0] !== "check" && args[0] !== "matrix") return args;
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const isBare = (index: number) =>
    index < end && args[index] === "--logical" && !MODES.includes(args[index + 1] ?? "");
  return args.map((arg, index) => (isBare(index) ? "--logical=block" : arg));
}

function withVerdictOptions(command: Command, settings: (keyof Flags)[], examples: string[]): Command {
  command
    .option("--repo <PATH>", "the repository, or its name in the config file (default: the current folder)")
    .addOption(new Option("--format <FORMAT>", "how to print the verdict (default: text)").choices(FORMAT_NAMES))
    .addOption(new Option("--json", "print the exact verdict as JSON, as --format json does").conflicts("format"))
    .addHelpText("after", "\nExit status: 0 clean, 1 conflict, 2 unknown or misuse.");
  return withExamples(addSettingFlags(command, settings), examples);
}

function withLocalOptions(command: Command, examples: string[]): Command {
  const logical = new Option(
    "--logical [MODE]",
    "skip, list or count logical findings; the flag alone means block (default: the logical setting, else warn)",
  );
  return withVerdictOptions(command.addOption(logical.choices(MODES)), [...LOCAL_SETTINGS, "typescript"], examples);
}

/** The commands that need no service. */
export function addLocalCommands(program: Command): void {
  const check = program
    .command("check")
    .description("tell whether a branch would merge cleanly; needs no service")
    .argument("<BASE>", "where the work will land")
    .argument("<TOPIC>", "the work to land")
    .option("--in-flight [REF...]", "work that lands first, for the predispatch verdict; 'agent/*' expands")
    .action(async (base, topic, options, command: Command) =>
      (await import("./local.js")).runCheck(flagsOf(command), base, topic, options),
    );
  withLocalOptions(check, [
    "check main agent/login",
    "check origin/main HEAD --logical",
    "check main agent/login --in-flight 'agent/*' --json",
    "check origin/main HEAD --format github",
  ]);

  const matrix = program
    .command("matrix")
    .description("tell which pairs of branches collide; needs no service")
    .argument("<REF...>", "the work to compare; 'agent/*' and 'worktree:*' expand")
    .option("--base <REF>", "where the work will land (default: the base branch)")
    .action(async (refs, options, command: Command) =>
      (await import("./local.js")).runMatrix(flagsOf(command), refs, options),
    );
  withLocalOptions(matrix, ["matrix 'agent/*'", "matrix --base develop 'worktree:*' --logical"]);

  const verify = program
    .command("verify")
    .description("run verifiers on the merged work, and name the branches that fail; needs no service")
    .argument("<REF...>", "the work to verify; 'agent/*' and 'worktree:*' expand")
    .option("--run <COMMAND>", "the verifier (default: those of the config file, and the built-in one)")
    .addOption(new Option("--verifier <NAME>", "only this one of them").conflicts("run"))
    .option("--base <REF>", "where the work will land (default: the base branch)")
    .action(async (refs, options, command: Command) =>
      (await import("./local.js")).runVerify(flagsOf(command), refs, options),
    );
  withVerdictOptions(
    verify,
    ["config", "sandbox", "typescript", "git_path", "git_timeout"],
    ["verify 'agent/*'", "verify --run 'python3 -m unittest' agent/a agent/b"],
  );
}
