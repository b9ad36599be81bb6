import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import { someOf } from "../../base/wording.js";
import { loadRemote, type RemoteFlags } from "../../config.js";
import type { Block } from "../../model/block.js";
import type { Conflict, Resolution, ResolvedConflict } from "../../model/conflict.js";
import { DeconflictError } from "../../model/errors.js";
import type { ChainReport, HistoryEvent } from "../../model/event.js";
import type { Plan, Train } from "../../model/fleet.js";
import type { TaskView } from "../../model/task.js";
import type { WorkItem } from "../../model/work.js";
import { Client } from "./client.js";
import { planLines } from "./plan-text.js";
import { whileWaiting } from "./progress.js";
import * as text from "./remote-text.js";
import { EXIT, print, render, show } from "./terminal.js";
import { trainLines } from "./verdict-text.js";

interface Options extends RemoteFlags {
  repo?: string;
  json?: boolean;
}

type Filter =
  "status" | "state" | "cause" | "severity" | "type" | "task" | "agent" | "file" | "conflict" | "since" | "until";
type ListOptions = Options & Partial<Record<Filter, string>> & { limit?: number };

const clientOf = (options: Options) => new Client(loadRemote(options));

const CONFLICT_ID_CHARS = "cf-".length + 20;

/** The one conflict whose id begins so, with or without `cf-`. Anything else is left for the service to refuse. */
async function wholeId(client: Client, given: string, repo: string | undefined): Promise<string> {
  if (given === "") throw new DeconflictError("invalid_request", "the conflict id is empty");
  const start = given.startsWith("cf-") ? given : `cf-${given}`;
  if (!/^cf-[0-9a-f]+$/.test(start)) return given;
  if (start.length >= CONFLICT_ID_CHARS) return start;
  const { items } = await client.list<Conflict>("/conflicts", { repo, status: "all" });
  const ids = items.map(({ conflict_id }) => conflict_id).filter((id) => id.startsWith(start));
  if (ids.length > 1) throw new DeconflictError("invalid_request", `'${given}' is ambiguous: it fits ${someOf(ids)}`);
  return ids[0] ?? given;
}

async function pathOf(client: Client, id: string, repo: string | undefined): Promise<string> {
  return `/conflicts/${encodeURIComponent(await wholeId(client, id, repo))}`;
}

async function withWholeId(client: Client, options: ListOptions): Promise<ListOptions> {
  return { ...options, conflict: options.conflict && (await wholeId(client, options.conflict, options.repo)) };
}

/** Each command defines only the flags that its route takes. */
function queryOf({
  repo,
  status,
  state,
  severity,
  type,
  task,
  agent,
  file,
  cause,
  conflict,
  since,
  until,
}: ListOptions) {
  const ids = { task_id: task, cause_id: cause, conflict_id: conflict };
  return { repo, status, state, severity, type, agent, file, since, until, ...ids };
}

export async function work(options: ListOptions): Promise<void> {
  const asked = clientOf(options).list<WorkItem>("/work", queryOf(options));
  show(await whileWaiting("reading the work", asked), options.json, text.workLines);
}

export async function conflicts(id: string | undefined, options: ListOptions & { blocking?: true }): Promise<void> {
  const { repo, json, limit, blocking } = options;
  const client = clientOf(options);
  if (id !== undefined) {
    return show(
      await client.json<Conflict>("GET", await pathOf(client, id, repo), "conflict_id", { repo }),
      json,
      text.conflictLines,
    );
  }
  const page = await client.list<Conflict>("/conflicts", { ...queryOf(options), blocking: blocking && "true" }, limit);
  show(page, json, text.conflictListLines);
}

export async function blocks(options: ListOptions): Promise<void> {
  const client = clientOf(options);
  show(await client.list<Block>("/blocks", queryOf(await withWholeId(client, options))), options.json, text.blockLines);
}

export async function tasks({ repo, status, owner, ...options }: ListOptions & { owner?: string }): Promise<void> {
  show(await clientOf(options).list<TaskView>("/tasks", { repo, status, owner }), options.json, text.taskLines);
}

/** The root of the work tree around a folder. */
function rootAround(folder: string): string {
  return existsSync(join(folder, ".git")) || dirname(folder) === folder ? folder : rootAround(dirname(folder));
}

export async function train(
  refs: string[],
  options: Options & { base?: string; reorder?: true; logical?: string; verify?: true },
): Promise<void> {
  const { repo, json, base: base_ref, reorder, logical, verify } = options;
  const repo_dir = refs.includes("worktree:.") ? rootAround(process.cwd()) : undefined;
  const body = { refs: refs.length > 0 ? refs : undefined, base_ref, reorder, logical, verify, repo_dir };
  const answer = await whileWaiting(
    "merging",
    clientOf(options).json<Train>("POST", "/merge-train", "landable", { repo }, body),
  );
  process.exitCode = EXIT[answer.outcome];
  show(answer, json, trainLines);
}

function loginName(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    // A container's user may have no name. The service then asks for an actor.
    return undefined;
  }
}

export async function resolve(
  id: string,
  options: Options & { resolution: Resolution; note?: string; actor?: string; revision?: number; wholeCause?: true },
) {
  const { repo, json, resolution, note, actor = loginName(), revision, wholeCause } = options;
  const body = { resolution, note, actor, revision, whole_cause: wholeCause };
  const client = clientOf(options);
  const conflict = await client.json<ResolvedConflict>(
    "POST",
    `${await pathOf(client, id, repo)}/resolve`,
    "conflict_id",
    { repo },
    body,
  );
  show(conflict, json, text.resolvedLines);
}

export async function plan(
  options: Options & { maxParallel?: number; afterLanding?: true; predict: boolean },
): Promise<void> {
  const { repo, json, maxParallel, afterLanding } = options;
  const body = { max_parallel: maxParallel, after_landing: afterLanding, predict: options.predict ? undefined : false };
  const asked = clientOf(options).json<Plan>("POST", "/plan", "waves", { repo }, body);
  show(await whileWaiting("planning", asked), json, planLines);
}

async function verify(client: Client, json: boolean | undefined): Promise<void> {
  const report = await whileWaiting("verifying", client.json<ChainReport>("GET", "/history/verify", "head"));
  process.exitCode = report.ok ? 0 : 1;
  show(report, json, text.chainLines);
}

export async function history(options: ListOptions & { verify?: true }): Promise<void> {
  const { json, limit } = options;
  const client = clientOf(options);
  const query = queryOf(await withWholeId(client, options));
  if (options.verify) return verify(client, json);
  if (limit !== undefined) {
    const { items } = await client.list<HistoryEvent>("/history", { ...query, order: "desc" }, limit);
    return show({ items: items.reverse(), next: null }, json, text.eventLines);
  }
  if (json) return show(await client.list<HistoryEvent>("/history", query), json, text.eventLines);
  // The log has no bound, so each page is printed as it comes.
  for await (const page of client.pages<HistoryEvent>("/history", query)) print(render(text.eventLines(page)));
}
