import { maskStrings } from "../../code/secrets.js";
import { type ReportedFailure, type RunResult, unworkable } from "../../model/verifier.js";
import { TYPE_LIMITS } from "./limits.js";

const bytesOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value));

const shortened = (text: string, most: number) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/** The compiler quotes types in `'`, and the strings of literal types in `"` within them. */
export function messageFor(code: number, text: string): string {
  const [first = "", ...explanations] = text.split("\n");
  const half = TYPE_LIMITS.messageChars / 2;
  // The last explanation names the member at fault.
  const parts = explanations.length > 0 ? [first, explanations.at(-1) ?? ""] : [first];
  const masked = parts.map((part) =>
    part.replace(/(?:[\w$]+\??: )?"(?:\\.|[^"\\])*"?/g, (literal) => maskStrings(literal)),
  );
  return `TS${code}: ${masked.map((part) => shortened(part, parts.length > 1 ? half : 2 * half)).join(" ")}`;
}

/** Messages give way, and never a failure: one left out of a side would look new in a merge. */
function fitted(failures: ReportedFailure[]): ReportedFailure[] | undefined {
  const cut = (sure: number, unsure: number) =>
    failures.map((each) => ({ ...each, message: shortened(each.message, each.unsure ? unsure : sure) }));
  for (const [sure, unsure] of [
    [Infinity, Infinity],
    [Infinity, 60],
    [120, 60],
    [60, 8],
    [8, 8],
  ] as const) {
    const attempt = cut(sure, unsure);
    if (bytesOf(attempt) <= TYPE_LIMITS.failureBytes) return attempt;
  }
  return undefined;
}

function gapsFor(unchecked: string[]): RunResult["gaps"] {
  let bytes = 0;
  const files = unchecked.filter((path) => {
    bytes += bytesOf(path) + 1;
    return bytes <= TYPE_LIMITS.gapBytes;
  });
  const message = "no tsconfig covers these TypeScript files, or they are too large, so their types were not checked";
  const rest = files.length < unchecked.length ? `, nor were those of ${unchecked.length - files.length} more` : "";
  return [{ code: "not_type_checked", message: message + rest, files }];
}

export function resultOf(all: ReportedFailure[], unchecked: string[]): RunResult {
  const failures = fitted(all.toSorted((a, b) => Number(a.unsure ?? false) - Number(b.unsure ?? false)));
  if (!failures) return unworkable("too_many_failures", `${all.length} type errors are too many to compare`);
  const output = failures
    .slice(0, TYPE_LIMITS.outputLines)
    .map(({ path, line, message }) => `${path}:${line}: ${message}`)
    .join("\n");
  return {
    exit_code: failures.length > 0 ? 1 : 0,
    failures,
    output,
    ...(unchecked.length > 0 && { gaps: gapsFor(unchecked) }),
  };
}
