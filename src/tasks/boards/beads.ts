import { isObject, type JsonObject, listOf } from "../values.js";
import type { JsonBoard } from "./board.js";

/** beads exports a link as `{depends_on_id, type}`, and shows it as `{id, dependency_type}`. */
export function linkOf(entry: JsonObject): { id: unknown; type: unknown } {
  return { id: entry.depends_on_id ?? entry.id, type: entry.dependency_type ?? entry.dep_type ?? entry.type };
}

export function parentsIn(row: JsonObject): unknown[] {
  const links = listOf(row.dependencies).filter(isObject).map(linkOf);
  return links.filter(({ type }) => type === "parent-child").map(({ id }) => id);
}

export const beads: JsonBoard = {
  name: "beads",
  owns: ({ id, issue_type, _type, owner, dependencies }) =>
    issue_type !== undefined ||
    _type === "issue" ||
    (typeof id === "string" && id.startsWith("bd-") && typeof owner === "string" && owner.includes("@")) ||
    listOf(dependencies).some((entry) => isObject(entry) && entry.depends_on_id !== undefined),
  // Its `owner` is the person who gets the credit. Only an assignee holds the issue.
  translate: ({ owner }) => (owner === undefined ? {} : { owner: null }),
};
