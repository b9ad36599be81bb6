import { append, compareText, groupBy, zip } from "../base/collections.js";
import { encodePath } from "./bytes.js";
import type { Change } from "./diffs.js";
import { missingObjects } from "./failure.js";
import { parentsOf } from "./footprint.js";
import type { Objects } from "./objects.js";
import type { Shadow } from "./shadow.js";

const FOLDER = "40000";

/** A tree with files added, replaced or, where `after` is empty, removed. None takes a directory's place. */
export async function graft(
  { objects, shadow }: { objects: Objects; shadow: Shadow },
  root: string,
  changes: Pick<Change, "path" | "mode" | "after">[],
): Promise<string> {
  const byFolder = groupBy(changes, ({ path }) => parentsOf(path).at(-1) ?? "");
  const folders = [...new Set(changes.flatMap(({ path }) => parentsOf(path)))].sort((a, b) => b.length - a.length);
  const bodies = await objects.bodies([...folders.map((folder) => `${root}:${folder}`), root]);
  const made = new Map<string, { path: string; mode: string; after: string }[]>();
  let id = root;
  for (const [folder, body] of zip([...folders, ""], bodies)) {
    if (folder === "" && !body) throw missingObjects(`cannot read tree ${root}`);
    const entries = entriesOf(body, root.length / 2);
    for (const { path, mode, after } of [...(byFolder.get(folder) ?? []), ...(made.get(folder) ?? [])]) {
      if (after) entries.set(entryNameOf(path), { mode, oid: Buffer.from(after, "hex") });
      else entries.delete(entryNameOf(path));
    }
    const keyOf = ([name, { mode }]: [string, { mode: string }]) => (mode === FOLDER ? `${name}/` : name);
    const sorted = [...entries].sort((a, b) => compareText(keyOf(a), keyOf(b)));
    id = shadow.write(
      "tree",
      Buffer.concat(sorted.flatMap(([name, { mode, oid }]) => [Buffer.from(`${mode} ${name}\0`, "latin1"), oid])),
    );
    append(made, parentsOf(folder).at(-1) ?? "", { path: folder, mode: FOLDER, after: entries.size > 0 ? id : "" });
  }
  return id;
}

/** What a tree has at a path. Where a folder on the way is something else, that is `inTheWay`. */
export async function entryAt(
  objects: Objects,
  root: string,
  path: string,
): Promise<{ mode: string; oid: string } | "inTheWay" | undefined> {
  let found = { mode: FOLDER, oid: root };
  for (const step of [...parentsOf(path), path]) {
    if (found.mode !== FOLDER) return "inTheWay";
    const [body] = await objects.bodies([found.oid]);
    const entry = entriesOf(body, root.length / 2).get(entryNameOf(step));
    if (!entry) return undefined;
    found = { mode: entry.mode, oid: entry.oid.toString("hex") };
  }
  return found;
}

/** Names are bytes, which Latin-1 keeps and sorts as git does. */
function entryNameOf(path: string): string {
  return encodePath(path.slice(path.lastIndexOf("/") + 1)).toString("latin1");
}

function entriesOf(body: Buffer | undefined, idBytes: number): Map<string, { mode: string; oid: Buffer }> {
  const entries = new Map<string, { mode: string; oid: Buffer }>();
  for (let at = 0; body && at < body.length; ) {
    const [space, end] = [body.indexOf(32, at), body.indexOf(0, at)];
    entries.set(body.toString("latin1", space + 1, end), {
      mode: body.toString("latin1", at, space),
      oid: body.subarray(end + 1, end + 1 + idBytes),
    });
    at = end + 1 + idBytes;
  }
  return entries;
}
