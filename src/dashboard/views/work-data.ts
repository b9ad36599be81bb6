import type { Block } from "../../model/block.js";
import type { Conflict } from "../../model/conflict.js";
import type { Page } from "../../model/page.js";
import type { RepoInfo } from "../../model/repo.js";
import type { Verification } from "../../model/verification.js";
import type { WorkItem } from "../../model/work.js";
import { get, getAll } from "../api.js";
import { type Live, useLive } from "../live.js";
import type { Route } from "../route.js";
import { resultsOf, type WorkResults } from "./work-verification.js";

const WORK_POLL_MS = 3000;
const RECENT_VERIFICATIONS = 50;

/** Names are unique only within a repository. */
export const keyInRepo = (repo: string, name: string) => `${repo}\0${name}`;

export interface OpenConflicts {
  conflicts: Conflict[];
  byId: Map<string, Conflict>;
  /** The blocks of each blocked task, by `keyInRepo`. */
  blocks: Map<string, [Block, ...Block[]]>;
  hasMoreConflicts: boolean;
  hasMoreBlocks: boolean;
}

export function useOpenConflicts(repo: string | undefined): Live<OpenConflicts> {
  return useLive(`open conflicts ${repo ?? ""}`, async () => {
    const [open, held] = await Promise.all([
      getAll<Conflict>("conflicts", { repo }),
      getAll<Block>("blocks", { repo }),
    ]);
    const blocks: OpenConflicts["blocks"] = new Map();
    for (const block of held.items) {
      const key = keyInRepo(block.repo, block.wp_id);
      if (!blocks.get(key)?.push(block)) blocks.set(key, [block]);
    }
    // One that waits for a person must not drop out for being old.
    const blocking = open.more ? (await getAll<Conflict>("conflicts", { repo, blocking: "true" })).items : [];
    const byId = new Map([...open.items, ...blocking].map((conflict) => [conflict.conflict_id, conflict]));
    return { conflicts: [...byId.values()], byId, blocks, hasMoreConflicts: open.more, hasMoreBlocks: held.more };
  });
}

export interface ListedWork {
  items: WorkItem[];
  more: boolean;
  repos: RepoInfo[];
}

export function useWork({ repo, state, task_id, agent }: Route["query"]): Live<ListedWork> {
  async function load(): Promise<ListedWork> {
    const repos = (await getAll<RepoInfo>("repos", { repo })).items;
    const readable = repos.filter(({ error }) => !error).map(({ name }) => name);
    // One repository that cannot be read fails a list that spans them all.
    const asked = readable.length === repos.length ? [repo] : readable;
    const lists = await Promise.all(
      asked.map((name) => getAll<WorkItem>("work", { repo: name, state, task_id, agent })),
    );
    return { repos, items: lists.flatMap(({ items }) => items), more: lists.some(({ more }) => more) };
  }
  return useLive(`work ${JSON.stringify([repo, state, task_id, agent])}`, load, { pollMs: WORK_POLL_MS });
}

export function useWorkResults(repo: string | undefined): Live<WorkResults> {
  return useLive(`work results ${repo ?? ""}`, async () =>
    resultsOf(await get<Page<Verification>>("verifications", { repo, limit: RECENT_VERIFICATIONS })),
  );
}
