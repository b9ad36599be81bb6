import type { z } from "zod";
import { DeconflictError } from "../../model/errors.js";

type Issue = z.core.$ZodIssue;

const MOST_NAMED = 10;

/** A misspelt key explains the missing one that it was meant to be, and a limit explains more than one bad entry. */
const FIRST: Issue["code"][] = ["unrecognized_keys", "too_big"];

function fieldAt(path: PropertyKey[]): string {
  return path
    .map((part) => (typeof part === "number" ? `[${part}]` : `.${String(part)}`))
    .join("")
    .replace(/^\./, "");
}

function fieldOf(issue: Issue): string {
  return fieldAt(issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path);
}

function some(items: string[], total: number, separator: string): string {
  return [...items, ...(total > items.length ? [`and ${total - items.length} more`] : [])].join(separator);
}

function describe(issue: Issue, input: unknown, inQuery: boolean): string {
  if (issue.code === "unrecognized_keys") {
    const names = issue.keys.slice(0, MOST_NAMED).map((key) => `'${fieldAt([...issue.path, key])}'`);
    return `unknown ${inQuery ? "query parameter" : "key"} ${some(names, issue.keys.length, ", ")}`;
  }
  const field = fieldAt(issue.path);
  if (field === "") return issue.code === "invalid_type" ? "the body must be a JSON object" : issue.message;

  const value = issue.path.reduce<unknown>((parent, key) => Object(parent)[key], input);
  if (value === undefined) return `${field} is required`;
  if (inQuery && Array.isArray(value)) return `${field} is given more than once`;
  if (issue.code === "too_big") {
    const unit = { array: " entries", string: " characters" }[issue.origin as string] ?? "";
    return `${field} is over the limit of ${issue.maximum}${unit}`;
  }
  return `${field}: ${issue.message.replace(/^Invalid (input|option): /, "")}`;
}

/** Words a failed validation for the caller. */
export function invalidInput(error: z.ZodError, input: unknown, inQuery: boolean): DeconflictError {
  const issues = [
    ...FIRST.flatMap((code) => error.issues.filter((issue) => issue.code === code)),
    ...error.issues.filter((issue) => !FIRST.includes(issue.code)),
  ];
  const causes = issues.slice(0, MOST_NAMED).map((issue) => describe(issue, input, inQuery));
  const field = issues[0] && fieldOf(issues[0]);
  return new DeconflictError("invalid_request", some(causes, issues.length, "; "), { field: field || undefined });
}
