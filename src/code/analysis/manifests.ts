import { LRUCache } from "lru-cache";
import { essenceOf } from "../languages/registry.js";
import type { TreeChange } from "./change.js";
import { isReadable, mapAll, type Session } from "./session.js";
import { IN_CONFLICT, type Snapshot } from "./snapshot.js";

const essences = new LRUCache<string, string>({ maxSize: 4_000_000, sizeCalculation: (text) => text.length + 100 });

/** What finding a module can see of a file. */
export function manifestIn(snapshot: Snapshot, path: string, session: Session): string | undefined {
  const blob = snapshot.manifest(path);
  if (!blob || blob === IN_CONFLICT) return undefined;
  const essence = essenceOf(path);
  const known = essence && essences.get(blob + essence.files);
  if (known !== undefined) return known;
  const text = session.text(blob);
  if (!essence || !isReadable(text)) return isReadable(text) ? text : undefined;
  const reduced = essence.of(text);
  essences.set(blob + essence.files, reduced);
  return reduced;
}

/** Whether finding a module can tell the two versions of a changed file apart. */
export function changesAsManifest(
  path: string,
  { before, after }: Pick<TreeChange, "before" | "after">,
  session: Session,
): boolean {
  if (!essenceOf(path)) return true;
  const [old, now] = mapAll([before, after], (snapshot) => manifestIn(snapshot, path, session));
  return old !== now;
}
