import { priorityOfWord } from "../priority.js";
import { statusOfWord } from "../status.js";
import { isObject, type JsonObject, listOf } from "../values.js";
import type { JsonBoard } from "./board.js";

const NODE_ID = /^(?:I_|MDU6SXNzdWU)/;
const LABEL_GROUP = /^(?:status|priority)\s*[:/-]+\s*/i;

const says = (value: unknown, word: RegExp) => typeof value === "string" && word.test(value);
const named = (list: unknown, key: string) => listOf(list).map((item) => (isObject(item) ? item[key] : item));

/** An open issue has no status but what its labels say. */
function statusOf({ state, stateReason }: JsonObject, labels: string[]): unknown {
  if (says(state, /^closed$/i)) return says(stateReason, /^(?:not_planned|duplicate)$/i) ? "cancelled" : state;
  const said = labels.map(statusOfWord);
  return (["blocked", "in_review", "in_progress"] as const).find((status) => said.includes(status)) ?? state;
}

export const github: JsonBoard = {
  name: "gh issue list --json",
  owns: ({ id, number }) =>
    typeof number === "number" && (id === undefined || (typeof id === "string" && NODE_ID.test(id))),

  translate(row) {
    const labels = named(row.labels, "name").flatMap((name) =>
      typeof name === "string" ? name.replace(LABEL_GROUP, "") : [],
    );
    return {
      id: row.number,
      state: statusOf(row, labels),
      assignee: named(row.assignees, "login")[0],
      description: row.body,
      priority: row.priority ?? labels.map(priorityOfWord).find((priority) => priority !== undefined),
      blockedBy: named(isObject(row.blockedBy) ? row.blockedBy.nodes : row.blockedBy, "number"),
    };
  },
};
