import { type Diagnostic, DiagnosticCategory } from "typescript/async";
import { TREE_ROOT, unmounted } from "./source-tree.js";

/** One of the compiler's errors. */
export interface Complaint {
  path: string;
  code: number;
  /** From 0, as are the columns. */
  line: number;
  column: number;
  /** Absent when it goes on past its first line. */
  endColumn: number | undefined;
  /** With its explanations, a line each. */
  text: string;
}

const TEXT_CHARS = 2000;
/** A file lies outside `rootDir`, as any package does that is read from its source. */
const OUTSIDE_ROOT = 6059;

/** As the compiler counts them. */
export const linesIn = (content: string): string[] => content.split(/\r\n|[\n\r\u2028\u2029]/);

export function complaintOf(diagnostic: Diagnostic): Complaint | undefined {
  const { fileName = "", code, category, startPosition: start, endPosition: end } = diagnostic;
  const path = unmounted(fileName);
  if (path === undefined || category !== DiagnosticCategory.Error || code === OUTSIDE_ROOT) return undefined;
  const [line, column] = [start?.line ?? 0, start?.character ?? 0];
  const text = linesOf(diagnostic).join("\n").replaceAll(`${TREE_ROOT}/`, "").slice(0, TEXT_CHARS);
  return { path, code, line, column, endColumn: end?.line === line ? end.character : undefined, text };
}

function linesOf({ text, messageChain = [] }: Diagnostic): string[] {
  return [text, ...messageChain.flatMap(linesOf)];
}
