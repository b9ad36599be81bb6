import type { WorkItem } from "../../model/work.js";
import { getAll } from "../api.js";
import { type Child, fill, h } from "../dom.js";
import {
  conflictLink,
  field,
  filters,
  input,
  plural,
  pullLink,
  quiet,
  select,
  some,
  table,
  time,
  uncommittedBadge,
  warningList,
} from "../parts.js";
import type { DashboardView, ViewContext } from "../route.js";

const STATES = { "": "In flight", idle: "Idle", landed: "Landed", gone: "Gone", all: "All" };
const NONE = "No work matches. Work is a linked worktree, the branch of a task, or a branch that --watch names.";
const POLL_MS = 3000;

export function workView({ query, repos }: ViewContext): DashboardView {
  const body = h("div", {}, quiet("Loading…"));
  const form = filters(
    "work",
    "Filter",
    field("State", select("state", STATES, query.state)),
    field("Task", input("task_id", query)),
    field("Agent", input("agent", query)),
  );
  let drawn = "";
  async function refresh(): Promise<void> {
    const { items, more } = await getAll<WorkItem>("work", query);
    // Drawing it again would drop the text that a reader has selected.
    if (drawn === JSON.stringify(items)) return;
    drawn = JSON.stringify(items);
    const rows = items.map((work) => rowOf(work, repos.length > 1));
    fill(body, [
      rows.length > 0 ? table(["Ref", "State", "Tasks", "Changes", "Conflicts", "Moved"], rows) : quiet(NONE),
      more && quiet(`Only the first ${items.length} are shown.`),
    ]);
  }
  return { title: "Work", content: [h("h1", {}, "Work"), form, body], refresh, pollMs: POLL_MS };
}

function rowOf(work: WorkItem, showsRepo: boolean): Child[] {
  const { repo, ref, worktree, warnings, state, task_ids, agent, changed_files, conflict_ids, moved_at } = work;
  return [
    [
      h("strong", {}, ref),
      work.pull_request !== null && [" ", pullLink(work.pull_request, work.pull_request_url), ` → ${work.target}`],
      showsRepo && ` in ${repo}`,
      h("div", { class: "quiet path" }, worktree),
      warningList(warnings),
    ],
    [state.replace("_", " "), uncommittedBadge(work)],
    [some(task_ids) || "none", h("div", { class: "quiet" }, agent)],
    plural(changed_files, "file"),
    conflictsOf(conflict_ids),
    time(moved_at),
  ];
}

function conflictsOf(ids: string[]): Child {
  const label = plural(ids.length, "conflict");
  if (ids.length < 2) return ids[0] ? conflictLink(ids[0], label) : "none";
  return h(
    "details",
    {},
    h("summary", {}, label),
    ids.map((id) => h("div", { class: "path" }, conflictLink(id))),
  );
}
