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

const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

/** Anything but a span is left for the service to read. */
function timeOrAgo(text: string): string {
  const [, amount, unit = ""] = /^(\d{1,4}(?:\.\d+)?) ?([smhdw])$/.exec(text.trim()) ?? [];
  return amount ? new Date(Date.now() - Number(amount) * (UNIT_SECONDS[unit] ?? 0) * 1000).toISOString() : text;
}

function withTimes(command: Command): Command {
  return command
    .option("--since <TIME>", "from this ISO-8601 date or time, or for this long, such as 1h", timeOrAgo)
    .option("--until <TIME>", "up to this ISO-8601 date or time, or up to this long ago", timeOrAgo)
    .option("--limit <N>", "only the newest N (default: all)", positiveCount);
}

function addConflictCommands(program: Command): void {
  const conflicts = program
    .command("conflicts")
    .description("list a service's conflicts, or show one in full")
    .argument("[ID]", "the conflict to show; the start of its id is enough")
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
    .argument("<ID>", "the conflict; the start of its id is enough")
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

  const tasks = program
    .command("tasks")
    .description("list a service's tasks, with their claims and blocks")
    .option("--status <STATUS>", "only those in this state, such as pending or in_progress")
    .option("--owner <NAME>", "only those of this agent")
    .action(async (options) => (await remote()).tasks(options));
  withAnswer(tasks, ["tasks", "tasks --status pending --json"]);

  const train = program
    .command("train")
    .description("show which refs land one after another; exits with 1 if one is ejected")
    .argument("[REF...]", "in order; 'agent/*' expands (default: all work in flight)")
    .option("--base <REF>", "where the work will land (default: the base branch)")
    .option("--reorder", "look for an order that lands more")
    .addOption(new Option("--logical <MODE>", "skip, list or count logical findings").choices(["off", "warn", "block"]))
    .option("--verify", "wait for the verifiers too")
    .action(async (refs, options) => (await remote()).train(refs, options));
  withAnswer(train, ["train --reorder", "train agent/a worktree:. --verify"]);

  const plan = program
    .command("plan")
    .description("show which pending tasks can start together")
    .option("--max-parallel <N>", "the most tasks in one wave", positiveCount)
    .option("--after-landing", "hold a task until the work of its dependencies has landed")
    .option("--no-predict", "do not guess the files of tasks that declare none")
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
  withAnswer(withTimes(history), ["history --limit 20", "history --task 42 --since 1h", "history --verify"]);

  withService(program.command("mcp"), ["mcp --repo api"])
    .description("give an agent a service's tools, over MCP on stdio")
    .action((options) => import("./mcp.js").then((mcp) => mcp.runMcp(options)));
}
