import { append, compareText, groupBy, zip } from "../base/collections.js";
import { encodePath } from "./bytes.js";
import type { Change } from "./diffs.js";
import { missingObjects } from "./failure.js";
import { parentsOf } from "./footprint.js";
import type { Objects } from "./objects.js";
import type { Shadow } from "./shadow.js";

const FOLDER = "40000";

/** A tree with files added or replaced. None of them is removed, or takes a directory's place. */
export async function graft(
  { objects, shadow }: { objects: Objects; shadow: Shadow },
  root: string,
  changes: Change[],
): Promise<string> {
  const byFolder = groupBy(changes, ({ path }) => parentsOf(path).at(-1) ?? "");
  const folders = [...new Set(changes.flatMap(({ path }) => parentsOf(path)))].sort((a, b) => b.length - a.length);
  const bodies = await objects.blobs([...folders.map((folder) => `${root}:${folder}`), root], Number.POSITIVE_INFINITY);
  const made = new Map<string, { path: string; mode: string; after: string }[]>();
  let id = root;
  for (const [folder, body] of zip([...folders, ""], bodies)) {
    if (folder === "" && !body) throw missingObjects(`cannot read tree ${root}`);
    // Names are bytes, which Latin-1 keeps and sorts as git does.
    const entries = new Map<string, { mode: string; oid: Buffer }>();
    for (let at = 0; body && at < body.length; ) {
      const [space, end] = [body.indexOf(32, at), body.indexOf(0, at)];
      const entry = {
        mode: body.toString("latin1", at, space),
        oid: body.subarray(end + 1, end + 1 + root.length / 2),
      };
      entries.set(body.toString("latin1", space + 1, end), entry);
      at = end + 1 + entry.oid.length;
    }
    for (const { path, mode, after } of [...(byFolder.get(folder) ?? []), ...(made.get(folder) ?? [])]) {
      entries.set(encodePath(path.slice(path.lastIndexOf("/") + 1)).toString("latin1"), {
        mode,
        oid: Buffer.from(after, "hex"),
      });
    }
    const keyOf = ([name, { mode }]: [string, { mode: string }]) => (mode === FOLDER ? `${name}/` : name);
    const sorted = [...entries].sort((a, b) => compareText(keyOf(a), keyOf(b)));
    id = shadow.write(
      "tree",
      Buffer.concat(sorted.flatMap(([name, { mode, oid }]) => [Buffer.from(`${mode} ${name}\0`, "latin1"), oid])),
    );
    append(made, parentsOf(folder).at(-1) ?? "", { path: folder, mode: FOLDER, after: id });
  }
  return id;
}
