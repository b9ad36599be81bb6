import { isTestFile, sourceKindOf } from "../languages/registry.js";
import type { HttpHints } from "./facts.js";

// Tests of a file's path or text, which spare most files a parse.

export type CodeHint = "serves" | "models" | "calls";

const SERVES = /(?:[aA]pp|[rR]outer|[rR]outes|server)\s*\.(?:get|post|put|patch|delete|all|on|use|route)\(/;
const CALLS = /\.(?:get|post|put|patch|delete|head|options|request)(?:<[^()\n]{0,200}>)?\(\s*f?["'`](?:\/|\$?\{|http)/;

function patternsOf(path: string): HttpHints | undefined {
  const hints = sourceKindOf(path)?.language.http;
  return hints?.files.test(path) ? hints : undefined;
}

export const isCode = (path: string): boolean => patternsOf(path) !== undefined;

/** What the text of a source file suggests that it holds. */
export function hintsInCode(path: string, text: string): CodeHint[] {
  const own = patternsOf(path);
  if (!own) return [];
  const patterns = { serves: [own.serves, SERVES], models: [own.models], calls: [own.calls, CALLS] };
  return (["serves", "models", "calls"] as const).filter((hint) => patterns[hint].some((each) => each?.test(text)));
}

export const isTest = (path: string): boolean =>
  isTestFile(path) ||
  /(?:^|[/_-])(?:tests?|__tests__|__mocks__|e2e)\/|(?:^|\/)(?:test_[^/]*|tests?)\.\w+$|[._](?:test|spec)\.\w+$/.test(
    path,
  );

export const mayBeDocument = (path: string): boolean =>
  /\.(?:json|ya?ml)$/.test(path) && /api|swagger|spec|oas|contract|docs?\//i.test(path);
