import type { Break, Quote } from "../analysis/change.js";
import { mustBeUsed } from "../analysis/delta.js";
import type { ChangeProfile } from "../analysis/profile.js";
import { mapAll } from "../analysis/session.js";
import type { Tree } from "../analysis/tree.js";
import type { Use } from "../facts.js";
import type { MergeTrees, SideTree } from "./pair.js";

export interface FileImport {
  path: string;
  name: string;
}

/** The imports of which each side removed a use. */
export function weakenedImports(first: ChangeProfile, second: ChangeProfile): FileImport[] {
  return [...first.deltas].flatMap(([path, { lessUsed }]) =>
    lessUsed.filter((name) => second.deltas.get(path)?.lessUsed.includes(name)).map((name) => ({ path, name })),
  );
}

export function unusedImportOf(pair: MergeTrees, imported: FileImport): Break[] {
  const { path, name } = imported;
  const [merged, own, other] = mapAll([pair.merged, pair.own.tree, pair.other.tree], (tree) => usageIn(tree, imported));
  if (merged?.length !== 0 || !own?.[0] || !other?.[0]) return [];
  const quote = ({ change, tree }: SideTree, line: number): Quote => ({
    side: change,
    path,
    line,
    text: tree.line(path, line),
  });
  const adviceAgainst = (rival: string) => `Merge ${rival}, and remove the import of ${name} from ${path}`;
  return [
    {
      rule: "unused_import",
      severity: "high",
      symbol: name,
      quotes: [quote(pair.own, own[0].line), quote(pair.other, other[0].line)],
      describe: ({ here, there }) =>
        `${here} and ${there} each keep a use of ${name} in ${path} that the other removes, so its import is left unused`,
      recommendation: `Remove the import of ${name} once both changes are in`,
      advise: ({ here, there }) => [adviceAgainst(there), adviceAgainst(here)],
    },
  ];
}

function usageIn(tree: Tree, { path, name }: FileImport): Use[] | undefined {
  const facts = tree.source(path)?.facts;
  return facts && !facts.damaged ? mustBeUsed(facts).get(name) : undefined;
}
