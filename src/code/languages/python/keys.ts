import type { KeyedEntry } from "../../facts.js";
import { integerOf } from "../common.js";
import type { PythonFile } from "./frame.js";
import { calleeOf, type PythonNode, part } from "./syntax.js";

/** A plain string or a whole number, in one spelling. */
function constantOf(source: PythonFile, node: PythonNode | undefined): string | undefined {
  const text = source.text(node);
  return integerOf(text) ?? (/^(?:"[^"\n]*"|'[^'\n]*')$/.test(text) ? `"${text.slice(1, -1)}"` : undefined);
}

/** The keyword arguments of a call, or the constant keys of a dictionary. */
export function noteKeys(source: PythonFile, nodes: PythonNode[]): void {
  const entries = nodes.flatMap(({ type, children: [name] }): KeyedEntry[] => {
    if (!name || (type !== "keyword_argument" && type !== "pair")) return [];
    const [text, line] = [source.text(name), source.line(name)];
    if (type === "keyword_argument") return [{ kind: "argument", key: text, line, refused: true }];
    const key = constantOf(source, name) ?? (/^[A-Za-z_][\w.]*$/.test(text) ? text : undefined);
    return key ? [{ kind: "key", key, line, refused: false }] : [];
  });
  if (entries.some(({ line }) => line !== entries[0]?.line)) source.facts.distinct(entries);
}

/** The values of an enum that allows no aliases. */
export function noteUniqueValues(source: PythonFile, body: PythonNode, decorators: PythonNode[]): void {
  const isUnique = (decorator: PythonNode) => {
    const name = source.qualified(calleeOf(decorator));
    return name === "enum.unique" || (name === "enum.verify" && /\bUNIQUE\b/.test(source.text(decorator)));
  };
  if (!decorators.some(isUnique)) return;
  const entries = body.children.flatMap(({ children: [assignment] }): KeyedEntry[] => {
    if (assignment?.type !== "assignment" || source.text(part(assignment, "left")).startsWith("_")) return [];
    const key = constantOf(source, part(assignment, "right"));
    return key ? [{ kind: "number", key, line: source.line(assignment), refused: true }] : [];
  });
  source.facts.distinct(entries);
}
