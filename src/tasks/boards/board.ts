import type { JsonObject } from "../values.js";
import type { MarkdownPage } from "./markdown.js";

/** A board whose tasks are JSON objects, with some fields of its own. */
export interface JsonBoard {
  name: string;
  owns(row: JsonObject): boolean;
  /** The fields to lay over the row. */
  translate(row: JsonObject): JsonObject;
}

/** A task in the usual spellings, and where in its file it starts. */
export interface BoardEntry {
  line: number;
  task: JsonObject;
}

export interface MarkdownBoard {
  name: string;
  /** Its ids start again in each file. In a folder, only files of this name are its own. */
  listFile?: string;
  /** None, for a page of another kind. */
  read(page: MarkdownPage): BoardEntry[];
  /** Settles what depends on the other files of a folder. `paths` names all of those, whether they hold tasks or not. */
  link?(tasks: { path: string; task: JsonObject }[], paths: ReadonlySet<string>): JsonObject[];
}

/** The filled cells under a heading, which may head several columns. Headings are in lower case, with no spaces. */
export type CellsUnder = (heading: string) => string[];

export interface CsvBoard {
  name: string;
  /** The headings by which it is known. */
  headings: string[];
  /** `blocks` lists the tasks that wait for this one. */
  read(cells: CellsUnder): JsonObject & { id: string | undefined; blocked_by: string[]; blocks: string[] };
}
