import { userInfo } from "node:os";
import { loadRemote, type RemoteFlags } from "../../config.js";
import type { Block } from "../../model/block.js";
import type { Conflict, Resolution, ResolvedConflict } from "../../model/conflict.js";
import { DeconflictError } from "../../model/errors.js";
import type { ChainReport, HistoryEvent } from "../../model/event.js";
import type { Plan } from "../../model/fleet.js";
import type { WorkItem } from "../../model/work.js";
import { Client } from "./client.js";
import { whileWaiting } from "./progress.js";
import * as text from "./remote-text.js";
import { print, render, show } from "./terminal.js";

interface Options extends RemoteFlags {
  repo?: string;
  json?: boolean;
}

type Filter =
  "status" | "state" | "cause" | "severity" | "type" | "task" | "agent" | "file" | "conflict" | "since" | "until";
type ListOptions = Options & Partial<Record<Filter, string>> & { limit?: number };

const clientOf = (options: Options) => new Client(loadRemote(options));

function pathOf(id: string): string {
  if (id === "") throw new DeconflictError("invalid_request", "the conflict id is empty");
  return `/conflicts/${encodeURIComponent(id)}`;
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
    return show(await client.json<Conflict>("GET", pathOf(id), "conflict_id", { repo }), json, text.conflictLines);
  }
  const page = await client.list<Conflict>("/conflicts", { ...queryOf(options), blocking: blocking && "true" }, limit);
  show(page, json, text.conflictListLines);
}

export async function blocks(options: ListOptions): Promise<void> {
  show(await clientOf(options).list<Block>("/blocks", queryOf(options)), options.json, text.blockLines);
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
  const conflict = await clientOf(options).json<ResolvedConflict>(
    "POST",
    `${pathOf(id)}/resolve`,
    "conflict_id",
    { repo },
    body,
  );
  show(conflict, json, text.resolvedLines);
}

export async function plan(options: Options & { maxParallel?: number; afterLanding?: true }): Promise<void> {
  const { repo, json, maxParallel, afterLanding } = options;
  const body = { max_parallel: maxParallel, after_landing: afterLanding };
  const asked = clientOf(options).json<Plan>("POST", "/plan", "waves", { repo }, body);
  show(await whileWaiting("planning", asked), json, text.planLines);
}

async function verify(client: Client, json: boolean | undefined): Promise<void> {
  const report = await whileWaiting("verifying", client.json<ChainReport>("GET", "/history/verify", "head"));
  process.exitCode = report.ok ? 0 : 1;
  show(report, json, text.chainLines);
}

export async function history(options: ListOptions & { verify?: true }): Promise<void> {
  const { json, limit } = options;
  const [client, query] = [clientOf(options), queryOf(options)];
  if (options.verify) return verify(client, json);
  if (limit !== undefined) {
    const { items } = await client.list<HistoryEvent>("/history", { ...query, order: "desc" }, limit);
    return show({ items: items.reverse(), next: null }, json, text.eventLines);
  }
  if (json) return show(await client.list<HistoryEvent>("/history", query), json, text.eventLines);
  // The log has no bound, so each page is printed as it comes.
  for await (const page of client.pages<HistoryEvent>("/history", query)) print(render(text.eventLines(page)));
}
