import { zip } from "../../base/collections.js";
import { unreachable } from "../../git/reach.js";
import type { View } from "../../git/repository.js";
import type { Party } from "../../judge/party.js";
import { failed } from "../../model/errors.js";
import { isAbandoned } from "../../model/task.js";
import type { CompletionRecord } from "../../store/scans.js";
import type { Store } from "../../store/store.js";
import { landedAmong } from "../inspection.js";
import type { TaskBoard } from "../task-board.js";
import type { GitContext, ScanContext } from "./work.js";

/** After this long, a commit that is missing or unreachable is no longer looked for. */
const GIVE_UP_MS = 30 * 86_400_000;

/** What has become of a completion's work. */
export interface Standing {
  record: CompletionRecord;
  /** Absent when no commit can be read. */
  party?: Party;
  landed: boolean;
  /** Why it is never compared. */
  gone?: string;
}

export const UNREACHED = "no ref or worktree reaches its commit";

type Context = Pick<ScanContext, "repo" | "store" | "tasks" | "git">;

/** Also notes what has landed, so that it stays landed and later scans pass over it. */
export async function standingsOf(context: Context, records: CompletionRecord[]): Promise<Standing[]> {
  const { store, git } = context;
  const parties = git ? await partiesOf(git, records) : new Map<CompletionRecord, Party>();
  const unsettled = [...parties].filter(([record]) => !record.completion.landed).map(([, party]) => party);
  const landed = git ? await landedAmong(git.view, git.base, unsettled) : new Set();
  const pending = unsettled.filter((party) => !landed.has(party)).map(({ commit }) => commit.sha);
  const lost = git && pending.length > 0 ? await unreachableIn(context, git, pending) : new Set();

  const standings = records.map((record): Standing => {
    const party = parties.get(record);
    if (record.completion.landed || landed.has(party)) return { record, party, landed: true };
    const unreached = party ? lost.has(party.commit.sha) : record.completion.place !== undefined;
    return { record, party, landed: false, gone: whyDropped(context, record) ?? (unreached ? UNREACHED : undefined) };
  });
  const retired = standings.filter(({ record, party, landed: isIn, gone }) => {
    const hopeless = (!party || gone === UNREACHED) && Date.now() - Date.parse(record.received_at) > GIVE_UP_MS;
    return record.live && record.completion.scanned && (isIn || hopeless);
  });
  if (retired.length > 0) {
    store.transaction(() => {
      for (const { record, landed: isIn } of retired)
        store.scans.update(record.scan_id, { live: false }, { landed: isIn });
    });
  }
  return standings;
}

/** Completed work that has neither landed nor gone. */
export async function completedInFlight(store: Store, { repo, tasks }: TaskBoard, view: View): Promise<Party[]> {
  const records = store.scans.live(repo.name).filter(({ completion }) => completion.place);
  if (records.length === 0) return [];
  const standings = await standingsOf({ repo, store, tasks, git: { view, base: await repo.base(view) } }, records);
  return standings.flatMap(({ party, landed, gone }) => (party && !landed && !gone ? [party] : []));
}

export function unreachableIn(
  { repo }: Pick<Context, "repo">,
  { view }: GitContext,
  shas: string[],
): Promise<Set<string>> {
  const worktrees = async () => (await repo.git?.worktrees()) ?? [];
  return unreachable({ refs: view.refs, shadow: view.engine.shadow, worktrees }, shas);
}

async function partiesOf({ view }: GitContext, records: CompletionRecord[]): Promise<Map<CompletionRecord, Party>> {
  const placed = records.flatMap((record) => (record.completion.place ? [{ record, ...record.completion.place }] : []));
  const commits = await view.engine.objects.commits(placed.map(({ sha }) => sha));
  const parties = new Map<CompletionRecord, Party>();
  for (const [{ record, ref, sha }, commit] of zip(placed, commits)) {
    if (failed(commit) && commit.code !== "unresolved_ref") throw commit;
    if (failed(commit)) continue;
    const { wp_id, agent } = record.completion.signal;
    const label = ref !== undefined && view.refs.branchesAt(sha).includes(ref) ? ref : undefined;
    parties.set(record, { name: ref ?? sha, commit, label, taskId: wp_id, agent });
  }
  return parties;
}

function whyDropped({ store, tasks }: Context, { repo, completion: { signal } }: CompletionRecord): string | undefined {
  const task = tasks.get(signal.wp_id);
  if (task && isAbandoned(task)) return `its task is ${task.status}`;
  return store.scans.hasLater(repo, signal.wp_id, signal.timestamp) ? "a later completion replaced it" : undefined;
}
