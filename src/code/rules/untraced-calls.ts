import { literally } from "../../base/text.js";
import type { Break, Quote } from "../analysis/change.js";
import type { ChangeProfile } from "../analysis/profile.js";
import { Resolver } from "../analysis/resolver.js";
import { mapAll } from "../analysis/session.js";
import type { SourceFile, Tree } from "../analysis/tree.js";
import { definitionsIn, type FoundDefinition } from "../analysis/values.js";
import type { Call, Use } from "../facts.js";
import type { Language } from "../language.js";
import { isTestFile, sourceKindOf } from "../languages/registry.js";
import { misfit, takesAlike } from "./fit.js";
import type { MergeTrees } from "./pair.js";
import { statusOf } from "./status.js";
import { mismatch, missing } from "./use-breaks.js";

/** A method that one side calls in the file `path`, and one of that name that the other side changed in `home`. */
export interface MethodAtRisk {
  name: string;
  path: string;
  home: string;
}

type MemberCall = Use & { call: Call };

/** A name that more files spell is too common to say which method is meant. */
const MOST_FILES = 60;

export function methodsAtRisk(own: ChangeProfile, other: ChangeProfile): MethodAtRisk[] {
  const homes = new Map([...other.deltas].flatMap(([home, delta]) => delta.methodsChanged.map((name) => [name, home])));
  if (homes.size === 0) return [];
  return [...own.deltas].flatMap(([path, { methodsCalled }]) =>
    methodsCalled.flatMap((name) => {
      const home = homes.get(name);
      return home && sourceKindOf(home)?.language === sourceKindOf(path)?.language ? { name, path, home } : [];
    }),
  );
}

function definitionsOf(files: (SourceFile | undefined)[], name: string): FoundDefinition[] {
  return files.flatMap(
    (file) =>
      file?.facts.scopes.flatMap((scope) =>
        definitionsIn(scope, { name }).map((definition) => ({ file, scope, definition })),
      ) ?? [],
  );
}

function callsOf(file: SourceFile | undefined, name: string): MemberCall[] {
  return (file?.facts.uses ?? []).filter(
    (use): use is MemberCall => !!use.call && use.target.is === "member" && use.target.name === name,
  );
}

function fits({ call }: MemberCall, found: FoundDefinition[]): boolean {
  const written = call.forwards ? { ...call, spread: true } : call;
  return found.some(({ definition: { signature } }) => !signature || !misfit(written, signature));
}

function isUntraced(tree: Tree, file: SourceFile, use: Use): boolean {
  const { is } = statusOf(tree, file, use).status;
  if ((is !== "unknown" && is !== "missing") || use.target.is !== "member") return false;
  const receiver = new Resolver(tree, file).evaluate(file, use.target.of);
  return receiver.is !== "outside" && receiver.is !== "module";
}

/** Undefined where they are too many, or one cannot be read. */
function filesSpelling(tree: Tree, language: Language, name: string): SourceFile[] | undefined {
  const word = new RegExp(`(?<![\\w$])${literally(name)}(?![\\w$])`);
  const paths = mapAll(tree.search(language, name), (path) =>
    word.test(tree.text(path) ?? (tree.snapshot.conflicted ? name : "")) ? path : [],
  ).flat();
  if (paths.length > MOST_FILES) return undefined;
  const files = mapAll(paths, (path) => tree.source(path));
  return files.every((file): file is SourceFile => !!file && !file.facts.damaged) ? files : undefined;
}

/** A test's stand-in, and a method that calls one of its own name, take that name from something else. */
function isBorrowed({ file, scope, definition: { name, line } }: FoundDefinition, user: string): boolean {
  if (isTestFile(file.path) && !(isTestFile(user) && /^[_A-Z]/.test(scope.type?.name ?? ""))) return true;
  const end = Math.min(...scope.definitions.flatMap((each) => (each.line > line ? each.line : [])), line + 10);
  return callsOf(file, name).some((use) => use.line >= line && use.line < end);
}

/**
 * What becomes of new calls whose receiver cannot be followed, going by the method's name alone. That is never sure.
 * The repository is searched only after the file that held the method has shown a break.
 */
export function untracedBreaksOf(pair: MergeTrees, { name, path, home }: MethodAtRisk): Break[] {
  const { own, other, merged } = pair;
  const [file, oldHome, newHome] = mapAll(
    [[own.tree, path] as const, [own.tree, home] as const, [merged, home] as const],
    ([tree, each]) => tree.source(each),
  );
  const was = definitionsOf([oldHome], name).filter(({ scope, definition }) => scope.type && definition.signature);
  if (!file || !was[0] || (!newHome && merged.has(home))) return [];
  const left = definitionsOf([newHome], name);
  // Mostly the method has only other types, and the file's uses need not be unpacked.
  if (was.every((old) => left.some((now) => takesAlike(old.definition.signature, now.definition.signature)))) return [];
  const suspects = callsOf(file, name).filter((use) => fits(use, was) && !fits(use, left));
  if (suspects.length === 0 || was.some((each) => isBorrowed(each, path))) return [];
  const [kept = [], theirs = []] = mapAll([merged, other.tree], (tree) => callsOf(tree.source(path), name));
  const count = (uses: Use[], { key }: Use) => uses.filter((each) => each.key === key).length;
  const calls = suspects.filter((use) => count(kept, use) > count(theirs, use) && isUntraced(own.tree, file, use));
  if (calls.length === 0) return [];

  const [inMerge, inOther] = mapAll([merged, other.tree], (tree) => filesSpelling(tree, file.language, name));
  if (!inMerge || !inOther) return [];
  const now = definitionsOf(inMerge, name);
  // Calls that the other side leaves without such a method must mean another, and so may these.
  const isLeftUnfit = () => inOther.some((each) => callsOf(each, name).some((use) => !fits(use, now)));
  const old = { path: home, line: was[0].definition.line };
  return calls.flatMap((use) => {
    if (fits(use, now)) return [];
    const here: Quote = { side: own.change, path, line: use.line, text: own.tree.line(path, use.line) };
    const [first] = now;
    const signature = first?.definition.signature;
    if (!first || !signature) return isLeftUnfit() ? [] : missing(pair, here, use, old, false);
    if (left.length === 0 || ((use.call.lenient || signature.lenient) && isLeftUnfit())) return [];
    const callee = {
      name,
      path: first.file.path,
      line: first.definition.line,
      signatures: [signature],
      call: use.call,
    };
    return mismatch(pair, here, { callee, why: misfit(use.call, signature) ?? "does not take them", sure: false });
  });
}
