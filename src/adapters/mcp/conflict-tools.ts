import { z } from "zod";
import { segment } from "../../base/api-client.js";
import type { Block } from "../../model/block.js";
import { TaskId } from "../../model/check.js";
import type { Conflict } from "../../model/conflict.js";
import type { Evidence } from "../../model/finding.js";
import type { Page } from "../../model/page.js";
import { adviceOf, brief, headline, labelled, SHOWN } from "./answer.js";
import { Name, tool } from "./tool.js";

const after = z.string().optional().describe("The `next` of the page before");

function pageLines<Item>({ items, next }: Page<Item>, lineOf: (item: Item) => string, none: string): string[] {
  if (items.length === 0) return [none];
  return [...items.map(lineOf), ...(next === null ? [] : [`There are more: call again with after "${next}".`])];
}

function summary(conflict: Conflict) {
  const { conflict_id, status, blocking, still_present, agents, cause_id, revision, pull_requests } = conflict;
  return {
    conflict_id,
    status,
    blocking,
    still_present,
    agents,
    cause_id,
    revision,
    pull_requests,
    ...brief(conflict),
  };
}

function title(conflict: Conflict): string {
  const state = conflict.status === "open" && conflict.blocking ? "blocking" : conflict.status;
  return `${conflict.conflict_id} (${state}) ${headline(conflict)}`;
}

function quote({ ref, path, line, text }: Evidence): string[] {
  const quoted = text.trimEnd().split(/\r?\n/);
  return [`${ref} ${path}${line > 0 ? `:${line}` : ""}`, ...quoted.map((row) => `  | ${row.replaceAll("\t", "  ")}`)];
}

function stepFor(conflict: Conflict): string {
  const { status, blocking, still_present, absent_reason, actions = [] } = conflict;
  if (status !== "open") return "Nothing: this conflict has ended.";
  const why = absent_reason ? `: ${absent_reason}` : "";
  if (!still_present) return `The clash is no longer present${why}. Ask a person to resolve the conflict.`;
  const ending = blocking ? "Then ask a person to resolve the conflict." : "It clears by itself once fixed.";
  const bySide = [...new Set(actions.map(({ ref }) => ref))].map((ref) => `On ${ref}: ${adviceOf(conflict, ref)}.`);
  return [...(bySide.length > 0 ? bySide : [`${adviceOf(conflict)}.`]), ending].join(" ");
}

const listConflicts = tool({
  name: "list_conflicts",
  description: "List open conflicts, newest first. Give your task or your name to see only your own.",
  readOnly: true,
  input: {
    task_id: TaskId.optional().describe("Only conflicts that involve this task"),
    agent: Name.optional().describe("Only conflicts that involve this agent"),
    after,
  },
  async run(input, api) {
    const page = await api.get<Page<Conflict>>("/conflicts", { ...input, limit: SHOWN });
    return {
      lines: pageLines(page, (conflict) => `- ${title(conflict)}`, "No open conflicts."),
      nextStep: page.items.length > 0 ? "Call get_conflict for both sides' lines and the advice." : "Carry on.",
      data: { items: page.items.map(summary), next: page.next },
    };
  },
});

const getConflict = tool({
  name: "get_conflict",
  description: "Read one conflict: both sides' lines, the tasks that it blocks, and how to fix it.",
  readOnly: true,
  input: { conflict_id: Name.describe("From list_conflicts, list_blocks or report_completion") },
  async run({ conflict_id }, api) {
    const conflict = await api.get<Conflict>(`/conflicts/${segment(conflict_id)}`);
    const { blocked_wp_ids, resolution, resolution_note } = conflict;
    const evidence = conflict.evidence.slice(0, SHOWN);
    const leftOut = conflict.evidence.length - evidence.length;
    return {
      lines: [
        title(conflict),
        ...labelled("Files", conflict.files),
        ...labelled("Pull requests", conflict.pull_requests?.map(({ url }) => url) ?? []),
        ...labelled("Blocked tasks", blocked_wp_ids),
        ...evidence.flatMap(quote),
        ...(leftOut > 0 ? [`and ${leftOut} more quotations`] : []),
        ...(resolution ? [`Resolved as ${resolution}. ${resolution_note ?? ""}`] : []),
      ],
      nextStep: stepFor(conflict),
      data: { ...summary(conflict), blocked_wp_ids, evidence, resolution, resolution_note },
    };
  },
});

const listBlocks = tool({
  name: "list_blocks",
  description: "List the tasks that open conflicts hold back, and why. A blocked task cannot be claimed.",
  readOnly: true,
  input: { task_id: TaskId.optional().describe("Only the blocks of this task"), after },
  async run(input, api) {
    const page = await api.get<Page<Block>>("/blocks", { ...input, limit: SHOWN });
    const lineOf = (block: Block) => `- Task ${block.wp_id}, by ${block.blocking_conflict_id}: ${block.reason}`;
    return {
      lines: pageLines(page, lineOf, "No blocks."),
      nextStep: page.items.length > 0 ? "Take another task until a person resolves the conflict." : "Carry on.",
      data: page,
    };
  },
});

export const CONFLICT_TOOLS = [listConflicts, getConflict, listBlocks];
