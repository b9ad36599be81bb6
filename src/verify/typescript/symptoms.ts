import { append } from "../../base/collections.js";
import { isGlobal } from "../../code/languages/typescript/outside.js";
import { type Complaint, linesIn } from "./complaint.js";
import type { SourceTree } from "./source-tree.js";

export const IMPLICIT_ANY = new Set([
  2347, 2578, 2683, 7005, 7006, 7010, 7011, 7017, 7019, 7022, 7023, 7024, 7031, 7034, 7053,
]);
/** A value is `unknown` for want of inference, or a component or an override lacks its base. */
const UNTYPED = new Set([2571, 2607, 2694, 2698, 2786, 4112, 4113, 18046]);
const NOT_NARROWED = new Set([2531, 2532, 2533, 2721, 2722, 2723, 18047, 18048, 18049]);
/** Code seems to go on past an exit, or past a `switch` on a value that has no type. */
const FLOWS_ON = new Set([2355, 2366, 2454, 2534, 7029, 7030]);
const NOT_EXPORTED = new Set([2305, 2614, 2724]);
const NO_MEMBER = new Set([2339, 2353, 2551, 2559, 2561]);

/** Also JSX's `key`, a timer of Node's, and an assertion about a type, which does not say what it found instead. */
const VAGUE =
  /'(?:unknown|never|\{\})(?:\[\])?'|\bIntrinsicAttributes\b|Property '(?:key|ref|unref|hasRef|refresh)' |constraint '(?:true|false)'/;
const WIDE = /'(?:undefined|null)' is not assignable| \| /;
/** An assertion, an exit, a guard or an assignment, none of which narrows a type when it has none itself. */
const NARROWING = /\b(?:assert\w*|invariant|exit|fail|ok|instanceof|is[A-Z]\w*(?=\())\b|^\s*[\w$.#]+ (?:\?\?|\|\|)?= /;
const NARROWING_LINES = 40;
/** Types of the compiler's libraries to which dependencies add members. */
const AUGMENTED =
  /^(?:Window|ImportMeta|globalThis|Request|Response|Headers|Console|Function|Object|Navigator|Performance|Crypto|\w+Constructor)$/;
const DECLARATION = /\b(?:function|class|interface|type|enum|const|let) ([\w$]+)(?=([^{;]{0,200}))/g;

interface Declaration {
  path: string;
  /** The names in what it extends or intersects. */
  bases: string[];
}

/** Recognises the errors that follow, at some distance, from an import or a global that has no types. */
export class Symptoms {
  readonly #exposed: Set<string>;
  readonly #passesOnMissing: boolean;

  /** `absences` are the errors that say that a dependency is missing. */
  constructor(
    private readonly tree: SourceTree,
    absences: Complaint[],
  ) {
    this.#exposed = new Set(absences.map(({ path }) => path));
    this.#passesOnMissing = absences.some(({ path, line }) =>
      /\bexport (?:type )?\*/.test(this.#lines(path)[line] ?? ""),
    );
  }

  isDeclared(name: string): boolean {
    return this.#declarations().has(name);
  }

  include({ path, code, line, text }: Complaint): boolean {
    // The last explanation is the cause. Those before it print whole types, in which any word may stand.
    const cause = text.slice(text.lastIndexOf("\n") + 1);
    if (IMPLICIT_ANY.has(code) || UNTYPED.has(code) || VAGUE.test(cause)) return true;
    if (this.#exposed.has(path) && /\b(?:any|unknown|never)\b/.test(text)) return true;
    if (FLOWS_ON.has(code)) return this.#exposed.has(path) || this.#lines(path).some((each) => each.includes(".exit("));
    if (NOT_EXPORTED.has(code)) return this.#passesOnMissing;
    if (NOT_NARROWED.has(code) || WIDE.test(text)) {
      const near = this.#lines(path).slice(Math.max(0, line - NARROWING_LINES), line + 1);
      if (near.some((each) => NARROWING.test(each.slice(0, 500)))) return true;
    }
    const type = NO_MEMBER.has(code) ? /\btype '(?:typeof )?([\w$]+)/.exec(text)?.[1] : undefined;
    return type !== undefined && (AUGMENTED.test(type) || this.#inheritsMissing(type));
  }

  #inheritsMissing(type: string): boolean {
    const names = new Set([type]);
    for (const name of names) {
      for (const { path, bases } of this.#declarations().get(name) ?? []) {
        if (bases.length > 0 && this.#exposed.has(path)) return true;
        if (bases.some((base) => !this.isDeclared(base) && !isGlobal(base) && this.#mayBePassedOn(base))) return true;
        for (const base of bases) names.add(base);
      }
    }
    return false;
  }

  #mayBePassedOn(name: string): boolean {
    return this.tree.remember(`passed on ${name}`, () =>
      [...this.#exposed].some((path) => this.tree.text(path)?.content.includes(name)),
    );
  }

  #lines(path: string): string[] {
    return this.tree.remember(`lines ${path}`, () => linesIn(this.tree.text(path)?.content ?? ""));
  }

  #declarations(): Map<string, Declaration[]> {
    return this.tree.remember("declarations", () => {
      const declarations = new Map<string, Declaration[]>();
      for (const path of this.tree.paths)
        for (const [head, name = "", rest = ""] of this.tree.text(path)?.content.matchAll(DECLARATION) ?? [])
          append(declarations, name, { path, bases: /^(?:class|interface|type)/.test(head) ? basesIn(rest) : [] });
      return declarations;
    });
  }
}

/** Of what follows a declaration's name, up to its body. Single letters are taken for type parameters. */
function basesIn(head: string): string[] {
  const clause = /^(?:<.*?>)?\s*(?:extends|=)\s(.*?)(?:\bimplements\b|\n\S|$)/s.exec(head)?.[1] ?? "";
  return clause.match(/\b[A-Z][\w$]+/g) ?? [];
}
