import { posix } from "node:path";
import type { TreeEntry } from "../../git/index.js";
import type { CommandVerifier } from "../../model/verifier.js";
import { isWithin, keyOf, type PathKey, parentOf, parentsOf } from "./folder.js";
import type { Pace } from "./pace.js";
import { Unworkable } from "./problem.js";

/** The folders of a workspace that a command may write to. */
export const AREAS = { tree: "tree", home: "home", tmp: "tmp", shm: "shm" } as const;

export const FOLDER = "folder";
export const MADE = "made";
/** What belongs at a path: a folder, a file or link that `setup` made, or git's mode and object id. */
export type PathSource = typeof FOLDER | typeof MADE | `${string} ${string}`;

/** Every path that belongs in a workspace, each after its folder. */
export type WorkspaceLayout = Map<PathKey, PathSource>;

const SUBMODULE = "160000";
const FORBIDDEN = /(?:^|\/)(?:\.{0,2}|\.git)(?:\/|$)|\0/i;

function refusal(path: string): Unworkable {
  return new Unworkable("verifier_crashed", `the tree has a path that cannot be checked out: ${JSON.stringify(path)}`);
}

/** git itself never makes a tree that is refused here, but an agent can push one. */
export async function layoutOf(entries: TreeEntry[], pace: Pace): Promise<WorkspaceLayout> {
  const layout: WorkspaceLayout = new Map(Object.values(AREAS).map((area) => [area, FOLDER]));
  for (const { path, mode, oid } of entries) {
    await pace();
    const key = `${AREAS.tree}/${keyOf(path)}`;
    if (FORBIDDEN.test(path) || layout.has(key)) throw refusal(path);
    for (const parent of layout.get(parentOf(key)) === FOLDER ? [] : parentsOf(key)) {
      if ((layout.get(parent) ?? FOLDER) !== FOLDER) throw refusal(path);
      layout.set(parent, FOLDER);
    }
    layout.set(key, mode === SUBMODULE ? FOLDER : `${mode} ${oid}`);
  }
  return layout;
}

/** Adds what `setup` made, wherever the tree has nothing in its way. */
export async function withMade(tree: WorkspaceLayout, made: WorkspaceLayout, pace: Pace): Promise<WorkspaceLayout> {
  const layout = new Map(tree);
  for (const [key, source] of made) {
    await pace();
    if (!layout.has(key) && layout.get(parentOf(key)) === FOLDER) layout.set(key, source);
  }
  return layout;
}

/** The key of a path in the tree, or with `~/` in the home folder. Undefined for one that leads elsewhere. */
function configuredKey(path: string): PathKey | undefined {
  const [area, rest] = path.startsWith("~/") ? [AREAS.home, path.slice(2)] : [AREAS.tree, path];
  const key = keyOf(posix.join(area, rest)).replace(/\/$/, "");
  return isWithin(key, area) && !posix.isAbsolute(path) ? key : undefined;
}

export function keptKeys({ keep }: CommandVerifier): PathKey[] {
  return keep.flatMap((path) => configuredKey(path) ?? []);
}

export function reportKey({ report: { file } }: CommandVerifier): PathKey | undefined {
  if (file === undefined) return undefined;
  const key = configuredKey(file);
  if (!key?.includes("/")) throw new Unworkable("report_missing", `the report ${file} is not a file in the workspace`);
  return key;
}
