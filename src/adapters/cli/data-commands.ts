import type { Command } from "commander";
import { addSettingFlags, flagsOf, withExamples } from "./flags.js";

/** The commands that look after a data folder. They find it as `serve` does. */
export function addDataCommands(program: Command): void {
  const add = (usage: string, description: string, example: string) => {
    const command = program.command(usage).description(description);
    return withExamples(addSettingFlags(command, ["config", "repo", "data_dir", "git_path"]), [example]);
  };
  const data = () => import("./data.js");

  add("backup <FILE>", "copy the database to a new file, even while serving", "backup monday.db").action(
    async (file, _options, command) => (await data()).runBackup(flagsOf(command), file),
  );

  add("restore <FILE>", "put a backup into the data folder of a stopped service", "restore monday.db --replace")
    .option("--replace", "move the database that is there aside")
    .action(async (file, options, command) => (await data()).runRestore(flagsOf(command), file, options));

  add(
    "archive <FILE>",
    "move the oldest events, with their records, to new files",
    "archive --before 2026-01-01 2025.ndjson",
  )
    .requiredOption("--before <TIME>", "a date or an ISO-8601 time; events from then on stay")
    .option(
      "--abandon <READER>",
      "also move events that this reader has not delivered; repeatable",
      (name: string, earlier: string[] = []) => [...earlier, name],
    )
    .action(async (file, options, command) => (await data()).runArchive(flagsOf(command), file, options));

  add("verify-archive <FILE...>", "check archives against the database's chain", "verify-archive 2025.ndjson").action(
    async (files, _options, command) => (await data()).runVerifyArchive(flagsOf(command), files),
  );
}
