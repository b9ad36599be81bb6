import type { Command } from "commander";
import { DEFAULT_URL } from "../../config.js";
import { addSettingFlags, flagsOf, withExamples } from "./flags.js";

export function addWorkerCommand(program: Command): void {
  const worker = program
    .command("worker")
    .description("run a service's verifiers on this machine")
    .option("--url <URL>", `the service (default: DECONFLICT_URL, else ${DEFAULT_URL})`)
    .option("--token <SECRET>", "the secret of a token with the role worker (default: DECONFLICT_TOKEN_SECRET)")
    .option("--redis-url <URL>", "the service's Redis (default: DECONFLICT_REDIS_URL)")
    .option("--data-dir <DIR>", "the workspaces (default: in the user's data folder)")
    .option("--verify-concurrency <COUNT>", "how many commands run at once (default: 1)")
    .action(async (options, command: Command) => (await import("./worker.js")).runWorker(flagsOf(command), options));
  withExamples(addSettingFlags(worker, ["sandbox", "log_level"]), [
    "worker --url https://deconflict.example.com --redis-url redis://redis.example.com --verify-concurrency 4",
  ]);
}
