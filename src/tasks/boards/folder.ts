import { posix } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { append, perOwner } from "../../base/collections.js";
import { parseJson } from "../../base/json.js";
import { DeconflictError, failed } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import type { BoardFile } from "../../model/task.js";
import type { Row } from "../row.js";
import { ReadRows, rowsOf } from "../rows.js";
import { isObject, type JsonObject } from "../values.js";
import type { BoardEntry, MarkdownBoard } from "./board.js";
import { MarkdownPage } from "./markdown.js";
import { MARKDOWN_BOARDS, readPage, unknownShape } from "./registry.js";

/** Files that hold a whole set. */
const SET_FILE = /^(?:tasks\.jsonl?|issues\.jsonl?|prd\.json)$/i;
/** Files that must hold a task. One that does not is reported, so that a task being rewritten keeps its lease. */
const TASK_FILE = /^(?:\d+\.json|[a-z]+-[\d.]+ - .*\.md|\d[\w.]*-\w+-PLAN\.md|tasks\.md)$/i;

const NOT_TEXT = "it is neither UTF-8 nor UTF-16";

type Content = { rows: Row[] } | { board: MarkdownBoard; entries: BoardEntry[] };

const rowIn = (path: string, content: Row["content"]): Row => ({ content, prefix: "", place: () => path });

function read(path: string, text: string): Content | undefined {
  const name = posix.basename(path);
  if (/\.md$/i.test(name)) {
    const boards = MARKDOWN_BOARDS.filter(({ listFile = name.toLowerCase() }) => listFile === name.toLowerCase());
    const mayHoldTasks = boards.some(({ listFile }) => listFile) || text.trimStart().startsWith("---");
    return mayHoldTasks ? readPage(new MarkdownPage(text, name), boards) : undefined;
  }
  if (SET_FILE.test(name)) {
    const rows: Row[] = [];
    for (const row of rowsOf(text)) {
      if (rows.push({ ...row, place: () => `${path}, ${row.place()}` }) > LIMITS.rows) break;
    }
    return { rows };
  }
  const parsed = parseJson(text);
  const value = "value" in parsed ? parsed.value : undefined;
  const isTask = isObject(value) && value.id !== undefined && (value.subject ?? value.status) !== undefined;
  return isTask ? { rows: [rowIn(path, { value })] } : undefined;
}

/** A file that has not changed is the same object, and is not parsed again. */
const contentOf = perOwner(({ path, text }: BoardFile): Content => {
  const name = posix.basename(path);
  const none = (problem: string) => ({ rows: TASK_FILE.test(name) ? [rowIn(path, { problem })] : [] });
  try {
    if (text === undefined && SET_FILE.test(name)) throw new DeconflictError("invalid_request", NOT_TEXT);
    return text === undefined ? none(NOT_TEXT) : (read(path, text) ?? none("it holds no task in a known shape"));
  } catch (error) {
    if (!failed(error)) throw error;
    // To skip a broken list would remove all of its tasks.
    if (SET_FILE.test(name)) throw new DeconflictError(error.code, `${path}: ${error.message}`);
    return none(error.message);
  }
});

/** The tasks in a folder's files. Other requests run between one file and the next. */
export async function folderRows(files: BoardFile[]): Promise<ReadRows> {
  const lists: Row[][] = [];
  const byBoard = new Map<MarkdownBoard, { path: string; line: number; task: JsonObject }[]>();
  for (const file of files) {
    await nextTurn();
    const content = contentOf(file);
    if ("rows" in content) lists.push(content.rows);
    else for (const entry of content.entries) append(byBoard, content.board, { path: file.path, ...entry });
  }
  const paths = new Set(files.map(({ path }) => path));
  for (const [board, entries] of byBoard) {
    const linked = board.link?.(entries, paths);
    lists.push(
      entries.map(({ path, line, task }, index) => ({
        content: { value: linked?.[index] ?? task },
        prefix: board.listFile && path.includes("/") ? `${posix.basename(posix.dirname(path))}/` : "",
        place: () => `${path}, line ${line}`,
      })),
    );
  }
  const rows = lists.flat();
  if (rows.length === 0) throw unknownShape("folder");
  return new ReadRows(rows);
}
