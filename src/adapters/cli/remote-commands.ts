import { type Command, Option } from "commander";
import { DEFAULT_URL } from "../../config.js";
import { positiveCount, withExamples } from "./flags.js";

const remote = () => import("./remote.js");

function withService(command: Command, examples: string[]): Command {
  return withExamples(command, examples)
    .option("--url <URL>", `the service (default: DECONFLICT_URL, else ${DEFAULT_URL})`)
    .option("--token <SECRET>", "a token's secret (default: DECONFLICT_TOKEN_SECRET)")
    .option("--repo <NAME>", "one of the served repositories");
}

function withAnswer(command: Command, examples: string[]): Command {
  return withService(command, examples).option("--json", "print the answer as JSON");
}

function withTimes(command: Command): Command {
  return command
    .option("--since <TIME>", "from this ISO-8601 date or time")
    .option("--until <TIME>", "up to this ISO-8601 date or time")
    .option("--limit <N>", "only the newest N (default: all)", positiveCount);
}

function addConflictCommands(program: Command): void {
  const conflicts = program
    .command("conflicts")
    .description("list a service's conflicts, or show one in full")
    .argument("[ID]", "the conflict to show")
    .option("--status <STATUS>", "open, cleared, resolved or all (default: open)")
    .option("--severity <SEVERITY>", "high or medium")
    .option("--type <TYPE>", "claim, file or logical")
    .option("--task <ID>", "only those of this task")
    .option("--agent <NAME>", "only those of this agent")
    .option("--file <PATH>", "only those in this file")
    .option("--cause <ID>", "only those with this cause")
    .option("--blocking", "only those that wait for a person")
    .action(async (id, options) => (await remote()).conflicts(id, options));
  withAnswer(withTimes(conflicts), ["conflicts --blocking", "conflicts --status all --agent agent-1 --json"]);

  const blocks = program
    .command("blocks")
    .description("list the tasks that conflicts hold back")
    .option("--task <ID>", "only the blocks of this task")
    .option("--conflict <ID>", "only the blocks of this conflict")
    .action(async (options) => (await remote()).blocks(options));
  withAnswer(blocks, ["blocks", "blocks --task 42 --json"]);

  const resolution = new Option("--resolution <KIND>", "what was decided");
  const resolve = program
    .command("resolve")
    .description("record a decision on a conflict, and lift its blocks")
    .argument("<ID>", "the conflict")
    .addOption(resolution.choices(["fixed", "accepted", "false_positive"]).makeOptionMandatory())
    .option("--note <TEXT>", "why, for the history")
    .option("--actor <NAME>", "who decided (default: your login name)")
    .option("--revision <N>", "the revision that you read; refused if the lines have changed since", positiveCount)
    .option("--whole-cause", "also resolve every other open conflict with its cause")
    .action(async (id, options) => (await remote()).resolve(id, options));
  withAnswer(resolve, [
    "resolve ID --resolution fixed --note 'Kept both checks'",
    "resolve ID --resolution accepted --revision 2 --whole-cause",
  ]);
}

/** The commands that talk to a running service. */
export function addRemoteCommands(program: Command): void {
  const work = program
    .command("work")
    .description("list the branches and worktrees that a service follows")
    .option("--state <STATE>", "in_flight, idle, landed, gone or all (default: in_flight)")
    .option("--task <ID>", "only the work of this task")
    .option("--agent <NAME>", "only the work of this agent")
    .action(async (options) => (await remote()).work(options));
  withAnswer(work, ["work", "work --state all --task 42 --json"]);

  addConflictCommands(program);

  const plan = program
    .command("plan")
    .description("show which pending tasks can start together")
    .option("--max-parallel <N>", "the most tasks in one wave", positiveCount)
    .option("--after-landing", "hold a task until the work of its dependencies has landed")
    .action(async (options) => (await remote()).plan(options));
  withAnswer(plan, ["plan --max-parallel 8"]);

  const verify = new Option("--verify", "check the hash chain instead, and exit with 1 if it is broken");
  const history = program
    .command("history")
    .description("list a service's events, oldest first")
    .option("--type <TYPE>", "only events of this type, such as conflict.resolved")
    .option("--task <ID>", "only those of this task")
    .option("--conflict <ID>", "only those of this conflict")
    .addOption(verify.conflicts(["type", "task", "conflict", "since", "until", "limit"]))
    .action(async (options) => (await remote()).history(options));
  withAnswer(withTimes(history), ["history --limit 20", "history --task 42 --since 2026-03-01", "history --verify"]);

  withService(program.command("mcp"), ["mcp --repo api"])
    .description("give an agent a service's tools, over MCP on stdio")
    .action((options) => import("./mcp.js").then((mcp) => mcp.runMcp(options)));
}
