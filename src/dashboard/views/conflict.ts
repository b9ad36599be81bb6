import type { Block } from "../../model/block.js";
import type { Conflict, ResolvedConflict } from "../../model/conflict.js";
import type { HistoryEvent } from "../../model/event.js";
import type { Action } from "../../model/finding.js";
import type { TaskView } from "../../model/task.js";
import { get, getAll } from "../api.js";
import { type Child, fill, h } from "../dom.js";
import {
  conflictList,
  pullLink,
  quiet,
  section,
  severityBadge,
  some,
  stateOf,
  time,
  uncommittedBadge,
} from "../parts.js";
import type { DashboardView, ViewContext } from "../route.js";
import { describeEvent } from "./event-text.js";
import { evidenceView } from "./evidence.js";
import { resolveForm } from "./resolve-form.js";

/** `id` is as the address has it, already encoded. */
export function conflictView(id: string, { query }: ViewContext): DashboardView {
  const [head, blocked, timeline] = [h("div", {}, quiet("Loading…")), h("div"), h("div")];
  const [outcome, kin] = [h("div"), h("div")];
  const form = resolveForm(id, query.whole_cause === "true", async (resolved) => {
    if (resolved) fill(outcome, outcomeOf(resolved));
    await refresh();
  });
  const resolve = section(
    "Resolve",
    quiet("This ends the conflict and lifts its blocks. It changes no code."),
    form.element,
  );
  resolve.hidden = true;

  async function refresh(): Promise<void> {
    const conflict = await get<Conflict>(`conflicts/${id}`).catch((error) => {
      if (resolve.hidden) fill(head, h("h1", {}, "Conflict"));
      throw error;
    });
    const { conflict_id, repo, cause_id } = conflict;
    const [blocks, events, ofCause] = await Promise.all([
      getAll<Block>("blocks", { conflict_id }),
      getAll<HistoryEvent>("history", { conflict_id }),
      getAll<Conflict>("conflicts", { repo, cause_id }),
    ]);
    const hasTasks = blocks.items.length + conflict.task_ids.length > 0;
    const tasks = hasTasks ? (await getAll<TaskView>("tasks", { repo })).items : [];
    const others = ofCause.items.filter((other) => other.conflict_id !== conflict_id);
    fill(head, headOf(conflict, tasks));
    fill(kin, others.length > 0 && section("Open with the same cause", conflictList(others)));
    form.drawn(conflict.revision, others.length);
    fill(
      blocked,
      section("Blocked tasks", blocks.items.length > 0 ? blockTree(blocks.items, tasks) : quiet("It blocks no task.")),
    );
    fill(
      timeline,
      section(
        "Timeline",
        h(
          "ol",
          { class: "timeline" },
          events.items.map((event) => h("li", {}, h("div", { class: "quiet" }, time(event.at)), describeEvent(event))),
        ),
      ),
    );
    resolve.hidden = conflict.status !== "open";
  }
  return {
    title: "Conflict",
    content: [head, outcome, h("div", { class: "columns" }, h("div", {}, kin, blocked, timeline), resolve)],
    refresh,
  };
}

function outcomeOf({ resolved_ids, warnings }: ResolvedConflict): Child {
  return [
    resolved_ids.length > 1 &&
      h("p", { class: "calm" }, `✓ All ${resolved_ids.length} conflicts of this cause are resolved.`),
    warnings.map(({ message }) => h("p", { class: "banner", role: "alert" }, `Warning: ${message}`)),
  ];
}

function headOf(conflict: Conflict, tasks: TaskView[]): Child {
  const landed = new Set(tasks.filter((task) => task.landed).map(({ id }) => id));
  const { rule, description, severity, evidence, recommendation, resolved_by, resolution_note } = conflict;
  const facts = {
    Repository: conflict.repo,
    Tasks: conflict.task_ids.map((id) => (landed.has(id) ? `${id} (landed)` : id)).join(", "),
    Agents: conflict.agents.join(", "),
    "Pull requests":
      conflict.pull_requests?.map(({ ref, number, url }) => h("div", {}, pullLink(number, url), ` ${ref}`)) ?? "",
    Files: some(conflict.files, 12),
    Revision: conflict.revision,
    Id: conflict.conflict_id,
  };
  return [
    h(
      "h1",
      {},
      rule.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase()),
    ),
    h(
      "p",
      {},
      severityBadge(severity),
      " ",
      h("span", { class: "badge", id: "state" }, stateOf(conflict)),
      uncommittedBadge(conflict),
    ),
    h("p", { class: "lead" }, description),
    resolved_by !== undefined &&
      h("p", { class: "calm" }, `✓ Resolved by ${resolved_by}`, resolution_note && `: ${resolution_note}`),
    h(
      "dl",
      {},
      Object.entries(facts).map(([name, value]) => value !== "" && h("div", {}, h("dt", {}, name), h("dd", {}, value))),
    ),
    section("Both sides", evidenceView(evidence, conflict.type === "logical")),
    section("Recommendation", h("p", {}, recommendation), ...(conflict.actions ?? []).map(actionView)),
  ];
}

/** Each blocked task below the one that it waits for. */
function blockTree(blocks: Block[], tasks: TaskView[]): Child {
  const titles = new Map(tasks.map(({ id, title }) => [id, title]));
  const held = new Set(blocks.map(({ wp_id }) => wp_id));
  const below = new Map<string, string[]>();
  for (const { via, wp_id } of blocks) below.set(via, [...(below.get(via) ?? []), wp_id]);
  const label = (id: string) => [h("strong", {}, id), titles.get(id) && ` ${titles.get(id)}`];
  const branch = (id: string): Child =>
    below.has(id) &&
    h(
      "ul",
      {},
      below.get(id)?.map((child) => h("li", {}, label(child), branch(child))),
    );
  const root = (id: string) =>
    h(
      "li",
      {},
      h("span", { class: "quiet" }, id ? ["Waiting for ", label(id)] : "Claiming a file of the conflict"),
      branch(id),
    );
  return h("ul", { class: "tree" }, [...below.keys()].filter((id) => !held.has(id)).map(root));
}

function actionView({ ref, text, command }: Action) {
  return h("p", {}, h("strong", {}, ref), `: ${text}. `, command && h("code", {}, command));
}
