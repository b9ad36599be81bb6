import type { Call, Expr, Use } from "./facts.js";
import { keyOfUse, markIn } from "./facts-builder.js";

/**
 * A file's uses as rows of numbers. Each step of a chain such as `a.b().c` is a use that repeats the steps before it, so
 * an expression is written once, and named by its row. So is a word. Row 0 stands for none.
 */
type Tables = [words: string[], expressions: number[], uses: number[]];

/** Its kind, the expression before it, its name, its scope or index, and its space. */
const EXPRESSION_WIDTH = 5;
/** Its target, its implementer, its line, that line's mark, and its call. */
const USE_WIDTH = 5;

export function packUses(uses: Use[]): string {
  const [words, rows] = [new Map<string, number>(), new Map<Expr, number>()];
  const [expressions, table]: [number[], number[]] = [[], []];
  const wordOf = (text: string | undefined) =>
    text === undefined ? 0 : (words.get(text) ?? words.set(text, words.size + 1).size);
  const rowOf = (expr: Expr | undefined): number => {
    if (!expr) return 0;
    const known = rows.get(expr);
    if (known) return known;
    const { is, of, name, spec, tag, scope, index, space } = expr as Step;
    expressions.push(wordOf(is), rowOf(of), wordOf(name ?? spec ?? tag), scope ?? index ?? 0, wordOf(space));
    return rows.set(expr, rows.size + 1).size;
  };
  for (const { target, implementer, line, key, call } of uses)
    table.push(rowOf(target), rowOf(implementer), line, wordOf(markIn(key)), wordOf(call && JSON.stringify(call)));
  return JSON.stringify([[...words.keys()], expressions, table] satisfies Tables);
}

export function unpackUses(text: string): Use[] {
  const [words, expressions, table] = JSON.parse(text) as Tables;
  const wordAt = (row: number) => words[row - 1] as string;
  const rows: Expr[] = [];
  for (let at = 0; at < expressions.length; at += EXPRESSION_WIDTH) {
    const [is, of, name, number, space] = expressions.slice(at, at + EXPRESSION_WIDTH) as Row;
    rows.push(expressionOf(wordAt(is) as Expr["is"], rows[of - 1] as Expr, wordAt(name), number, wordAt(space)));
  }
  const calls = new Map<number, Call | undefined>([[0, undefined]]);
  const uses: Use[] = [];
  for (let at = 0; at < table.length; at += USE_WIDTH) {
    const [to, by, line, mark, call] = table.slice(at, at + USE_WIDTH) as Row;
    const [target, implementer] = [rows[to - 1] as Expr, rows[by - 1]];
    if (!calls.has(call)) calls.set(call, JSON.parse(wordAt(call)));
    uses.push({ target, line, call: calls.get(call), implementer, key: keyOfUse(target, implementer, wordAt(mark)) });
  }
  return uses;
}

type Row = [number, number, number, number, number];

/** Every field that an expression of any kind has. */
type Step = Pick<Expr, "is"> &
  Partial<{ of: Expr } & Record<"name" | "spec" | "tag" | "space", string> & Record<"scope" | "index", number>>;

function expressionOf(is: Expr["is"], of: Expr, name: string, number: number, space: string | undefined): Expr {
  switch (is) {
    case "untraced":
      return { is };
    case "name":
      return { is, name, scope: number, space };
    case "member":
      return { is, of, name, space };
    case "module":
      return { is, spec: name };
    case "scope":
      return { is, scope: number };
    case "parameter":
      return { is, of, index: number };
    case "wrap":
    case "unwrap":
      return { is, tag: name, of };
    default:
      return { is, of };
  }
}
