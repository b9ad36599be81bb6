import { type JsonFault, parseJson, parseJsonParts } from "../base/json.js";
import { filledLines, positionOf } from "../base/text.js";
import { DeconflictError } from "../model/errors.js";
import type { BoardFormat } from "../model/task.js";
import { storiesIn } from "./boards/ralph.js";
import { SHAPES } from "./boards/registry.js";
import { boardRows } from "./boards/text.js";
import { itemLines, listName } from "./item-lines.js";
import type { Row } from "./row.js";
import { taskSetShape, taskShape } from "./shape.js";
import { isObject, type JsonObject } from "./values.js";

/** Rows that were found beforehand, as those of a folder are. */
export class ReadRows {
  constructor(readonly rows: Row[]) {}
}

interface TaskList {
  keys: string[];
  items: unknown[];
  prefix: string;
}

export const FORMS = `send {"tasks": [...]}, a list of tasks, or one task on each line; ${SHAPES}`;

/** A line that starts a longer document, and so is no row of JSON Lines. */
const OPENS_DOCUMENT = /^(?:\{\s*$|\[\s*(?:[[{"]|$))|"tasks"\s*:/;
const OPENS_ROW = /^\{\s*"id"\s*:(?!.*"tasks"\s*:\s*\[\s*$)/;
/** A longer line is not built whole: many such lines could hold a flood between them. */
const LONG_LINE = 16 * 1024;

const problemOf = ({ kind, problem }: JsonFault) => (kind === "cut" ? "the JSON is cut short" : problem);

function taggedLists(document: JsonObject): TaskList[] {
  const tags = Object.entries(document).flatMap(([tag, value]) =>
    isObject(value) && Array.isArray(value.tasks) ? [{ tag, items: value.tasks }] : [],
  );
  return tags.map(({ tag, items }) => ({ keys: [tag, "tasks"], items, prefix: tags.length > 1 ? `${tag}/` : "" }));
}

/** None, when the document is itself one task. */
function listsIn(document: unknown): TaskList[] {
  if (Array.isArray(document)) return [{ keys: [], items: document, prefix: "" }];
  if (!isObject(document)) return [];
  const { id, tasks } = document;
  // Both a plan and a task may have an id and a field called `tasks`.
  if (Array.isArray(tasks) && (id === undefined || tasks.some(isObject))) {
    return [{ keys: ["tasks"], items: tasks, prefix: "" }];
  }
  const stories = storiesIn(document);
  if (stories) return [{ keys: ["userStories"], items: stories, prefix: "" }];
  return id === undefined || isObject(id) ? taggedLists(document) : [];
}

function* documentRows(document: unknown, text?: string): Generator<Row> {
  const lists = listsIn(document);
  if (lists.length === 0) {
    const place = () => (text === undefined ? "row 1" : `line ${positionOf(text, text.search(/\S/)).line}`);
    yield { content: { value: document }, prefix: "", place };
  }
  let lines: Map<string, number[]> | undefined;
  for (const { keys, items, prefix } of lists) {
    const placeOf = (index: number) => {
      const row = `row ${index + 1}${prefix && ` of tag '${keys[0]}'`}`;
      if (text === undefined) return row;
      lines ??= itemLines(text, keys.length);
      return `line ${lines.get(listName(keys))?.[index]} (${row})`;
    };
    for (const [index, value] of items.entries()) yield { content: { value }, prefix, place: () => placeOf(index) };
  }
}

/** A broken document is refused whole: the lines of it that happen to parse are only part of the set. */
function* lineRows(text: string, asDocument: JsonFault): Generator<Row> {
  let sawRow = false;
  for (const { line, content } of filledLines(text)) {
    const parsed = content.length > LONG_LINE ? parseJsonParts(content, taskShape) : parseJson(content);
    if ("value" in parsed) sawRow = true;
    else if (!sawRow && OPENS_DOCUMENT.test(content) && !OPENS_ROW.test(content)) {
      const at = positionOf(text, asDocument.offset);
      throw new DeconflictError("invalid_request", `line ${at.line}, column ${at.column}: ${problemOf(asDocument)}`);
    }
    yield {
      content: "value" in parsed ? parsed : { problem: problemOf(parsed) },
      prefix: "",
      place: () => `line ${line}`,
    };
  }
}

/** The rows of text in any known shape, or of a parsed value. There are none only for an explicit empty list. */
export function rowsOf(input: unknown, format?: BoardFormat): Iterable<Row> {
  if (input instanceof ReadRows) return input.rows;
  if (typeof input !== "string") return documentRows(input);
  const text = input.replace(/^\ufeff+/, "");
  if (text.trim() === "") throw new DeconflictError("invalid_request", "the task set is blank", { hint: FORMS });
  const board = boardRows(text, format);
  if (board) return board;
  const parsed = parseJson(text, taskSetShape());
  return "value" in parsed ? documentRows(parsed.value, text) : lineRows(text, parsed);
}
