import { memoized } from "../base/collections.js";
import type { Call, Expr, Use } from "./facts.js";
import { keyOfUse, markIn } from "./facts-builder.js";

/**
 * A file's uses as rows of numbers. Each step of a chain such as `a.b().c` is a use that repeats the steps before it, so
 * an expression is written once, and named by its row. So is a word. Row 0 stands for none.
 */
type Tables = [
  words: string[],
  /** For each: its kind, the expression before it, its name, its scope or index, and its space. */
  expressions: number[],
  /** For each: its target, its implementer, its line, that line's mark, and its call. */
  uses: number[],
];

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
  let [cells, at] = [expressions, 0];
  const number = () => cells[at++] as number;
  const word = () => words[number() - 1] as string;
  const rows: Expr[] = [];
  const row = () => rows[number() - 1] as Expr;
  while (at < cells.length) rows.push(expressionOf(word() as Expr["is"], row(), word(), number(), word()));

  const callOf = memoized((text): Call => JSON.parse(text));
  const uses: Use[] = [];
  for ([cells, at] = [table, 0]; at < cells.length; ) {
    const target = row();
    const implementer = row();
    const [line, key, call] = [number(), keyOfUse(target, implementer, word()), word()];
    uses.push({ target, implementer, line, key, call: call ? callOf(call) : undefined });
  }
  return uses;
}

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
    case "instance":
    case "result":
    case "super":
    case "bound":
      return { is, of };
  }
}
