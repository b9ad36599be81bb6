import { posix } from "node:path";
import type { View } from "../../git/index.js";
import { editedTree } from "../../git/index.js";
import type { FileEdit } from "../../model/edit.js";
import type { ServedRepo } from "../../work/served-repo.js";
import type { Work } from "../../work/work.js";

/** Work as it would be after these edits, which are uncommitted. */
export async function withEdits(repo: ServedRepo, { engine }: View, work: Work, edits: FileEdit[]): Promise<Work> {
  const roots = edits.some(({ path }) => posix.isAbsolute(path)) ? await repo.roots() : [];
  const fromRoot = (path: string) => {
    const [root] = roots.filter((each) => path.startsWith(`${each}/`)).sort((a, b) => b.length - a.length);
    return root ? path.slice(root.length + 1) : path;
  };
  const tree = await editedTree(
    engine,
    work.commit.tree,
    edits.map((edit) => ({ ...edit, path: fromRoot(posix.normalize(edit.path)) })),
  );
  if (tree === work.commit.tree) return work;
  const head = work.head ?? work.commit;
  return { ...work, commit: engine.shadow.commit(tree, [head.sha]), head };
}
