import type { Node } from "web-tree-sitter";
import type { Expr } from "../facts.js";

export const field = (node: Node | undefined, name: string) => node?.childForFieldName(name) ?? undefined;
export const lineOf = (node: Node) => node.startPosition.row + 1;

export const spansLines = (node: Node) => node.endPosition.row > node.startPosition.row;

export const instanceOf = (of: Expr | undefined): Expr | undefined => of && { is: "instance", of };
export const boundOf = (of: Expr | undefined): Expr | undefined => of && { is: "bound", of };
export const scopeOf = (scope: number): Expr => ({ is: "scope", scope });

export const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

const LITERAL = String.raw`(-?\d[\w.]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[Tt]rue|[Ff]alse)`;

const WHOLE_LITERAL = new RegExp(`^${LITERAL}$`);

export const isLiteral = (text: string): boolean => WHOLE_LITERAL.test(text);

/** A line that gives a name a literal and nothing more. `head` captures the name, and `tail` may follow. */
export const constantLine = (head: RegExp, tail = "") =>
  new RegExp(String.raw`^${head.source}=[ \t]*${LITERAL}(?:${tail})?[ \t]*;?[ \t]*$`);

const STRING_OR_COMMENT = /"""[\s\S]*?"""|`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\/\/.*|\/\*[\s\S]*?\*\//g;

/** Without comments and long strings, on the same lines. */
export function bareBraces(text: string): string {
  return text.replace(STRING_OR_COMMENT, (found) => (/^(\/|`|""")/.test(found) ? found.replace(/.+/g, "") : found));
}

/** A whole number in decimal, however it is written. Undefined for any other text. */
export function integerOf(text: string): string | undefined {
  const [, sign, digits] =
    /^(-?)\s*(0x[\da-f]+|0o[0-7]+|0b[01]+|0|[1-9]\d*)$/i.exec(text.replace(/(?<=\w)_/g, "")) ?? [];
  return digits && String(sign ? -BigInt(digits) : BigInt(digits));
}
