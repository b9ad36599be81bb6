import type { Command } from "commander";
import { DEFAULT_URL } from "../../config.js";
import { addSettingFlags, flagsOf, withExamples } from "./flags.js";

const CLIENTS = "claude-code, codex, cursor or gemini";
const URL_FLAG = ["--url <URL>", `the service (default: DECONFLICT_URL, else ${DEFAULT_URL})`] as const;
const TOKEN_FLAG = ["--token <SECRET>", "a token's secret (default: DECONFLICT_TOKEN_SECRET)"] as const;

/** The commands that connect agents to the service. */
export function addSetupCommands(program: Command): void {
  const add = (name: string, description: string) =>
    program
      .command(name)
      .description(description)
      .option("--repo <PATH>", "the repository (default: the one around the current folder)")
      .option(
        "--client <NAME>",
        `${CLIENTS}; repeatable (default: those in use)`,
        (name: string, earlier: string[] = []) => [...earlier, ...name.split(",")],
      )
      .option(...URL_FLAG);

  const init = add("init", "propose a config file, and hook and MCP settings for the agents' clients")
    .option("--write", "write the files that it names, keeping what they hold")
    .action(async (options, command: Command) =>
      (await import("./setup/init.js")).runInit({ git_path: flagsOf(command).git_path }, options),
    );
  withExamples(addSettingFlags(init, ["git_path"]), ["init", "init --write --client codex --client cursor"]);

  const doctor = add("doctor", "say what is wired up and what is not")
    .option(...TOKEN_FLAG)
    .option("--json", "print the checks as JSON")
    .action(async (options, command: Command) => {
      const { config, git_path } = flagsOf(command);
      await (await import("./setup/doctor.js")).runDoctor({ config, git_path }, options);
    });
  withExamples(addSettingFlags(doctor, ["config", "git_path"]), ["doctor --config deconflict.yaml"]);

  // This gives the help. `main.ts` starts the command itself.
  const hook = program
    .command("hook")
    .description("answer a client's hook, on stdin and stdout; it always exits with 0")
    .argument("<CLIENT>", CLIENTS)
    .option(...URL_FLAG)
    .option(...TOKEN_FLAG);
  withExamples(hook, ["hook claude-code < input.json"]);
}
