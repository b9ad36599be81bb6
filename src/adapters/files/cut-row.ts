import { findMark } from "../../base/json.js";

/** Whether the last line opens an object and never closes it, as when a writer is in the middle of a row. */
export function endsInsideRow(text: string): boolean {
  const body = text.trimEnd();
  const last = body.slice(Math.max(body.lastIndexOf("\n"), body.lastIndexOf("\r")) + 1).trimStart();
  let open = 0;
  const closesRow = (mark: string) => {
    if (mark === "{") open++;
    return mark === "}" && --open === 0;
  };
  return last.startsWith("{") && findMark(last, closesRow) === undefined;
}
