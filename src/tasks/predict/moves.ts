import { append } from "../../base/collections.js";

/** How many of a path's last parts are compared, the surest match first. */
const ENDINGS = [3, 2, 1];

/** The files that one commit seems to move, as an old path and a new one. Names decide, since reading old contents is slow. */
export function movesAmong(deleted: string[], added: string[]): [string, string][] {
  const moves: [string, string][] = [];
  if (deleted.length === 0 || added.length === 0) return moves;
  const unpaired = new Set([...deleted, ...added]);
  for (const parts of ENDINGS) {
    const byEnding = (paths: string[]) => {
      const groups = new Map<string, string[]>();
      for (const path of paths) if (unpaired.has(path)) append(groups, path.split("/").slice(-parts).join("/"), path);
      return groups;
    };
    const targets = byEnding(added);
    for (const [ending, [from, ...otherSources]] of byEnding(deleted)) {
      const [to, ...otherTargets] = targets.get(ending) ?? [];
      if (!from || !to || otherSources.length + otherTargets.length > 0) continue;
      moves.push([from, to]);
      unpaired.delete(from);
      unpaired.delete(to);
    }
  }
  return moves;
}
