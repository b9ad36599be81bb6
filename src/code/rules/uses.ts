import { groupBy, perOwner } from "../../base/collections.js";
import type { Break, Quote } from "../analysis/change.js";
import { mapAll } from "../analysis/session.js";
import type { UseSite } from "../analysis/sites.js";
import type { SourceFile, Tree } from "../analysis/tree.js";
import type { Use } from "../facts.js";
import { sourceKindOf } from "../languages/registry.js";
import { isAddedElsewhere } from "./distant-members.js";
import { type MergeTrees, mergedPaths } from "./pair.js";
import { type Callee, statusOf, symbolOf, type UseStatus } from "./status.js";
import { isLeftToSubtype } from "./subtypes.js";
import { mismatch, missing, note, stillFits, unimplemented } from "./use-breaks.js";

interface Twin {
  path: string;
  use: Use;
  status: UseStatus;
}

const CALLERS_TRIED = 20;

const byKey = perOwner((uses: Use[]) => groupBy(uses, ({ key }) => key));

/** The uses with one key in some files, and how each fares. */
function twinsIn(tree: Tree, paths: string[], key: string): Twin[] {
  return paths.flatMap((path) => {
    const file = tree.source(path);
    if (!file) return [];
    const uses = tree.remember(`\0u${path}`, () => byKey(file.facts.uses));
    return mapAll(uses.get(key) ?? [], (use) => ({
      path,
      use,
      status: statusOf(tree, file, use).status,
    }));
  });
}

function problemsOf({ status }: Twin): string[] {
  if (status.is === "unimplemented") return status.members.map(({ name }) => `+${name}`);
  return status.is === "missing" || status.is === "mismatch" ? ["broken"] : [];
}

/** What becomes, in the merged tree, of a use that holds on its own side. */
export function breaksAt(pair: MergeTrees, site: UseSite): Break[] {
  const paths = mergedPaths(pair, site.path);
  const merged = twinsIn(pair.merged, paths, site.key);
  const changed = merged.filter((twin) => problemsOf(twin).length > 0 || signatureChanged(site.status, twin.status));
  if (changed.length === 0) return [];

  const own = twinsIn(pair.own.tree, [site.path], site.key);
  const other = twinsIn(pair.other.tree, [...new Set([site.path, ...paths])], site.key);
  const tally = (twins: Twin[], problem: string) => twins.flatMap(problemsOf).filter((each) => each === problem).length;
  const isNew = (problem: string) => tally(merged, problem) > Math.max(tally(own, problem), tally(other, problem));
  const twin = changed.find((each) => problemsOf(each).some(isNew)) ?? (changed[0] as Twin);
  const { status, use } = twin;
  const line = own[Math.min(merged.indexOf(twin), own.length - 1)]?.use.line ?? use.line;
  const here: Quote = { side: pair.own.change, path: site.path, line, text: pair.own.tree.line(site.path, line) };

  if (status.is === "unimplemented") {
    // A type that already lacks members on its own side is an abstract one.
    if (site.status.is === "unimplemented" && site.status.members.some(({ sure }) => sure)) return [];
    // An argument that now meets another parameter is the signature's doing, and is reported as that.
    if (use.target.is === "parameter" && site.status.is === "unimplemented" && site.status.contract !== status.contract)
      return [];
    return status.members
      .filter(({ name }) => isNew(`+${name}`))
      .map((member) => unimplemented(pair, here, status, member));
  }
  if (site.status.is !== "sound") return [];
  if (status.is === "sound") {
    const added = merged.length > other.length;
    return added && site.status.callee && status.callee
      ? [stillFits(pair, here, site.status.callee, status.callee)]
      : [];
  }
  if (!isNew("broken")) return [];
  if (status.is === "missing") {
    const file = pair.merged.source(twin.path) as SourceFile;
    if (isAddedElsewhere(pair.merged, file, use.target)) return [];
    const supplied = isLeftToSubtype(pair.merged, file, use.target);
    return [missing(pair, here, use, site.status.definition, status.sure && !supplied)];
  }
  if (status.is !== "mismatch") return [];
  // The inner call could be followed on its own side, and no longer can.
  if (status.callee.call.forwards && !site.status.callee?.call.forwards) return [];
  return [isTolerated(pair, site.path, status.callee) ? note(pair, here, status.callee) : mismatch(pair, here, status)];
}

function signatureChanged(before: UseStatus, after: UseStatus): boolean {
  if (before.is !== "sound" || after.is !== "sound" || !before.callee || !after.callee) return false;
  const text = ({ signatures }: Callee) =>
    JSON.stringify(
      signatures.map(({ parameters, morePositional, moreKeywords }) => [
        parameters.map(({ value: _value, ...visible }) => visible),
        morePositional,
        moreKeywords,
      ]),
    );
  return text(before.callee) !== text(after.callee);
}

/** Where a language lets calls fall short, a side that leaves its own calls short has made the parameter optional. */
function isTolerated({ other: { tree } }: MergeTrees, path: string, callee: Callee): boolean {
  if (!callee.call.lenient && !callee.signatures.every(({ lenient }) => lenient)) return false;
  const callers = tree.search(sourceKindOf(path)?.language, `${callee.name}(`).slice(0, CALLERS_TRIED);
  return mapAll([...new Set([path, callee.path, ...callers])], (each) => tree.source(each)).some((file) =>
    file?.facts.uses.some((use) => {
      const status = use.call && symbolOf(use.target) === callee.name ? statusOf(tree, file, use).status : undefined;
      return status?.is === "mismatch" && status.callee.path === callee.path;
    }),
  );
}
