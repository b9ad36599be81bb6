import type { Commit } from "../git/objects.js";

/** One side of a comparison. */
export interface Party {
  /** The ref as the caller wrote it. */
  name: string;
  commit: Commit;
  /** The plain name of its branch or tag, when it has one. */
  label?: string;
  taskId?: string;
  agent?: string;
}

export function taskIdsOf(...parties: { taskId?: string }[]): string[] {
  return [...new Set(parties.flatMap(({ taskId }) => taskId ?? []))];
}
