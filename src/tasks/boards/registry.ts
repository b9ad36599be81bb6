import { DeconflictError } from "../../model/errors.js";
import type { JsonObject } from "../values.js";
import { backlog } from "./backlog.js";
import { beads } from "./beads.js";
import type { BoardEntry, CsvBoard, JsonBoard, MarkdownBoard } from "./board.js";
import { claudeCode } from "./claude-code.js";
import { github } from "./github.js";
import { gsd } from "./gsd.js";
import { jira } from "./jira.js";
import { kiro } from "./kiro.js";
import { linear } from "./linear.js";
import type { MarkdownPage } from "./markdown.js";
import { ralph } from "./ralph.js";
import { specKit } from "./spec-kit.js";

/** In each list, the first board that knows the input reads it. */
export const JSON_BOARDS: JsonBoard[] = [github, ralph, claudeCode, beads];
export const MARKDOWN_BOARDS: MarkdownBoard[] = [gsd, backlog, specKit, kiro];
export const CSV_BOARDS: CsvBoard[] = [jira, linear];

const names = (boards: { name: string }[]) => boards.map(({ name }) => name).join(", ");

export const SHAPES =
  `the shapes that are read are Markdown (${names(MARKDOWN_BOARDS)}), CSV (${names(CSV_BOARDS)}), ` +
  `and JSON or JSON Lines (a list of tasks, Task Master, ${names(JSON_BOARDS)})`;

const HINTS = {
  Markdown: "write each task as `- [ ] T001 Title` or `- [ ] 1. Title`",
  CSV: "head the columns with ID, Title and Status, or with Issue key, Summary and Status",
  folder: "name the folder that holds the task files",
};

export function unknownShape(what: keyof typeof HINTS): DeconflictError {
  return new DeconflictError("invalid_request", `the ${what} holds no task in a known shape; ${SHAPES}`, {
    hint: HINTS[what],
  });
}

export function inUsualSpellings(row: JsonObject): JsonObject {
  const board = JSON_BOARDS.find(({ owns }) => owns(row));
  return board ? { ...row, ...board.translate(row) } : row;
}

export function readPage(
  page: MarkdownPage,
  boards = MARKDOWN_BOARDS,
): { board: MarkdownBoard; entries: BoardEntry[] } | undefined {
  for (const board of boards) {
    const entries = board.read(page);
    if (entries.length > 0) return { board, entries };
  }
  return undefined;
}
