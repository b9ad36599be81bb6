import { applyEdits, type JSONPath, modify, type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { parse as parseToml, TomlError } from "smol-toml";
import { positionOf } from "../../../base/text.js";
import type { HookFields } from "../../hooks/client.js";

/** `name` says where a value of another kind was found. */
export function mapIn(value: unknown, name: string): HookFields {
  if (value === undefined) return {};
  if (typeof value === "object" && value !== null && !Array.isArray(value)) return value as HookFields;
  throw new Error(`${name} is not a map`);
}

/** JSON with comments, or TOML. No message quotes the file, which may hold secrets. */
export function parseSettings(path: string, text: string): HookFields {
  if (path.endsWith(".toml")) {
    try {
      return parseToml(text, { integersAsBigInt: "asNeeded" });
    } catch (error) {
      throw new Error(`it is not valid TOML${error instanceof TomlError ? ` at line ${error.line}` : ""}`);
    }
  }
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [fault] = errors;
  if (!fault) return mapIn(value, "it");
  throw new Error(
    `it is not valid JSON at line ${positionOf(text, fault.offset).line} (${printParseErrorCode(fault.error)})`,
  );
}

const lineEndOf = (text: string) => (text.includes("\r\n") ? "\r\n" : "\n");

/** Sets one value, in the file's own indentation. The index -1 adds to a list. */
export function withJsonValue(text: string, path: JSONPath, value: unknown): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const eol = lineEndOf(text);
  const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent.length, eol };
  const start = parse(text) === undefined ? withBlock(text, "{}\n") : text;
  return applyEdits(start, modify(start, path, value, { formattingOptions }));
}

/** Adds lines at the end, after an empty one. */
export function withBlock(text: string, block: string): string {
  const gap = text === "" ? "" : text.endsWith("\n") ? "\n" : "\n\n";
  return text + `${gap}${block}`.replaceAll("\n", lineEndOf(text));
}
