import type { JsonShape } from "../base/json.js";
import { DeconflictError } from "../model/errors.js";
import { LIMITS } from "../model/limits.js";

/** Of several spellings in one row, the first with a value wins. Lists are joined. */
export const TASK_KEYS = {
  status: ["status", "state"],
  title: ["title", "subject"],
  description: ["description"],
  defer_until: ["defer_until"],
  child_of: ["child_of"],
  owner: ["assignee", "owner", "owner_agent_id"],
  branch: ["branch"],
  priority: ["priority"],
  files: ["files", "files_modified", "files-modified", "modified_files", "relevantFiles"],
  blocked_by: ["blocked_by", "blockedBy", "depends_on", "dependsOn", "dependencies"],
  resolves: ["resolves"],
} as const;

type Keys = ReadonlySet<string | undefined>;
/** What the readers of boards look at besides. */
const BOARD_KEYS = [
  "on_hold",
  "pinned",
  "issue_type",
  "passes",
  "branchName",
  "metadata",
  "number",
  "body",
  "stateReason",
  "assignees",
  "labels",
];
const ROW_KEYS: Keys = new Set(["id", "_type", ...BOARD_KEYS, ...Object.values(TASK_KEYS).flat()]);
/** Of a file or a dependency that is given as an object. */
const ENTRY_KEYS: Keys = new Set([
  "path",
  "action",
  "id",
  "depends_on_id",
  "dependency_type",
  "dep_type",
  "type",
  "login",
  "name",
  "number",
]);

const plain: JsonShape = () => undefined;
const entry: JsonShape = (_index, key) => (ENTRY_KEYS.has(key) ? plain : undefined);
const field: JsonShape = (index, key) => {
  if (key !== undefined) return key === "nodes" || key === "files" ? list : entry(index, key);
  return list(index);
};
const list: JsonShape = (index, key) => {
  if (key !== undefined) return undefined;
  if (index < LIMITS.rows) return entry;
  throw new DeconflictError("too_large", `a list in a task is over the limit of ${LIMITS.rows} entries`);
};

/** The parts of a task that are read. */
export const taskShape: JsonShape = (_index, key) => (ROW_KEYS.has(key) ? field : undefined);

/** One row past the limit is kept, which is enough to have the set refused. */
const rows: JsonShape = (index, key) => (key === undefined && index <= LIMITS.rows ? taskShape : undefined);
const tag: JsonShape = (_index, key) => (key === "tasks" ? rows : undefined);
const rowsOrTag: JsonShape = (index, key) => rows(index, key) ?? tag(index, key);
const fieldOrTag: JsonShape = (index, key) => field(index, key) ?? tag(index, key);

/** The parts of one document that are read, whether it is a list of tasks, an object of lists, or one task. */
export function taskSetShape(): JsonShape {
  let mayBeTags = true;
  return (index, key) => {
    if (key === undefined) return rows(index);
    if (key === "tasks" || key === "id") mayBeTags = false;
    if (key === "tasks") return rowsOrTag;
    if (key === "userStories") return rowsOrTag;
    if (ROW_KEYS.has(key)) return fieldOrTag;
    if (index < LIMITS.rows) return tag;
    if (mayBeTags)
      throw new DeconflictError("invalid_request", `the task set is over the limit of ${LIMITS.rows} tags`);
    return undefined;
  };
}
