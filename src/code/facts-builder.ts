import { fnv1a } from "../base/canonical.js";
import type { Call, Definition, Expr, Extension, Facts, KeyedEntry, RepeatedKey, Scope, Use } from "./facts.js";

/** Collects one file's facts. Scope 0 exists from the start, and is the file's `exports` unless another is set. */
export class FactsBuilder {
  exports = 0;
  readonly notes: Record<string, string> = {};
  readonly #scopes: Scope[] = [{ label: "", definitions: [] }];
  readonly #uses: Use[] = [];
  readonly #extensions: Extension[] = [];
  readonly #literalKeys = new Map<string, number>();
  readonly #repeats: RepeatedKey[] = [];
  readonly #seen = new Set<string>();
  readonly #lines: string[];
  readonly #lineMarks: string[] = [];

  constructor(readonly text: string) {
    this.#lines = text.split("\n");
  }

  /** `name` is added to the label of `within`, which is the parent unless given. */
  addScope(parent: number | undefined, name: string, details: Partial<Scope> = {}, within = parent): number {
    const outer = within === undefined ? "" : this.scope(within).label;
    const label = outer && name ? `${outer}.${name}` : outer || name;
    return this.#scopes.push({ parent, label, definitions: [], ...details }) - 1;
  }

  scope(index: number): Scope {
    return this.#scopes[index] as Scope;
  }

  define(scope: number, definition: Definition): Definition {
    this.scope(scope).definitions.push(definition);
    return definition;
  }

  /** `line` counts from 1, and is that of the name itself. */
  use(target: Expr | undefined, line: number, details: { call?: Call; implementer?: Expr } = {}): void {
    if (!target) return;
    const key = keyOfUse(target, details.implementer, this.#markOf(line));
    const identity = `${key} ${line} ${details.call ? JSON.stringify(details.call) : ""}`;
    if (this.#seen.has(identity)) return;
    this.#seen.add(identity);
    this.#uses.push({ target, line, ...details, key });
  }

  extend(extension: Extension): void {
    this.#extensions.push(extension);
  }

  /** The entries of one list. Two sides cannot both add to one line, so a reader may pass over a list that has only one. */
  distinct(entries: KeyedEntry[]): void {
    const firsts = new Map<string, number>();
    for (const entry of entries) {
      const { key, line } = entry;
      const first = firsts.get(key);
      if (first === undefined) firsts.set(key, line);
      else this.#repeats.push({ ...entry, first });
      this.#literalKeys.set(key, ((this.#literalKeys.get(key) ?? 0) + Number.parseInt(this.#markOf(line), 36)) | 0);
    }
  }

  finish(damaged: boolean): Facts {
    const { exports, notes } = this;
    const keys = this.#literalKeys.size > 0 && { literalKeys: [...this.#literalKeys], repeats: this.#repeats };
    return { scopes: this.#scopes, exports, uses: this.#uses, extensions: this.#extensions, damaged, notes, ...keys };
  }

  /** A merge takes each line whole from one side, so a line's text is what identifies a use across versions. */
  #markOf(line: number): string {
    this.#lineMarks[line] ??= fnv1a(this.#lines[line - 1] ?? "").toString(36);
    return this.#lineMarks[line];
  }
}

/** An expression as text, without the scope numbers that differ between versions. */
export function spell(expr: Expr | undefined): string {
  if (!expr) return "";
  if (expr.is === "name") return expr.name;
  if (expr.is === "module") return `<${expr.spec}>`;
  if (expr.is === "scope") return "@";
  if (expr.is === "untraced") return "?";
  return `${spell(expr.of)}${expr.is === "member" ? `.${expr.name}` : `:${expr.is[0]}${expr.is === "parameter" ? expr.index : ""}`}`;
}

/** `mark` stands for the text of the use's line. */
export function keyOfUse(target: Expr, implementer: Expr | undefined, mark: string): string {
  return `${implementer ? `${spell(implementer)}+` : ""}${spell(target)} ${mark}`;
}

export const markIn = (key: string): string => key.slice(key.lastIndexOf(" ") + 1);

export function rootOf({ target }: Use): Expr {
  let root = target;
  while ("of" in root) root = root.of;
  return root;
}

/** A name of several words is unlikely to be also a built-in's or a library's. */
export const isDistinctive = (name: string): boolean => /[a-z\d](?:_[a-z]|[A-Z])/.test(name);

/** The target of a call of a member of something that cannot be followed. */
export function untracedMember(name: string | undefined): Expr | undefined {
  return name && isDistinctive(name) ? { is: "member", of: { is: "untraced" }, name } : undefined;
}
