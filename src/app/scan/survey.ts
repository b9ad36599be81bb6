import { zip } from "../../base/collections.js";
import { changedFiles } from "../../git/diffs.js";
import type { Party } from "../../judge/party.js";
import type { Place } from "../../model/completion.js";
import { failed, orThrow } from "../../model/errors.js";
import type { Signal } from "../../model/scan.js";
import type { CompletionRecord } from "../../store/scans.js";
import { claimMatcher } from "../../tasks/claims/matcher.js";
import { findInFlight, othersThan, reportFailure } from "../in-flight.js";
import { landedAmong } from "../inspection.js";
import { startOf } from "./place.js";
import type { Standing } from "./standing.js";
import type { GitContext, ScanContext, Work } from "./work.js";

/** The completions whose timestamps lie in a signal's window. */
export function inWindowOf({ store, settings, repo }: ScanContext, { timestamp }: Signal): CompletionRecord[] {
  const shifted = (ms: number) => new Date(Date.parse(timestamp) + ms).toISOString();
  return store.scans.finishedBetween(repo.name, shifted(-settings.windowMs), shifted(settings.windowMs));
}

/** What each completion changed. */
export async function worksOf({ git }: ScanContext, standings: Standing[]): Promise<Work[]> {
  const readable = standings.filter((standing): standing is Standing & { party: Party } => !!standing.party);
  const starts: string[] = [];
  if (git) for (const { record } of readable) starts.push(await startOf(git.view, record.completion.place as Place));
  const spans = zip(readable, starts).map(([{ party }, from]) => ({ from, to: party.commit.sha }));
  const diffs = git ? await git.view.engine.diffs.many(spans) : [];
  const edits = new Map<Standing, Work["edit"]>(
    zip(readable, zip(starts, diffs)).map(([standing, [start, changes]]) => [
      standing,
      { party: standing.party, start, changes: changedFiles(orThrow(changes)) },
    ]),
  );
  return standings.map((standing) => {
    const { signal, place } = standing.record.completion;
    const edit = edits.get(standing);
    const paths = edit?.changes.map(({ path }) => path) ?? [];
    // The last commit alone may be only part of the work.
    const partial = !edit || place?.basis === "first_parent";
    const unseen = partial ? declaredBeyond(signal.files, paths) : [];
    return {
      taskId: signal.wp_id,
      agent: signal.agent,
      signal,
      edit,
      line: place?.line,
      landed: standing.landed,
      stacked: !!place?.after.length,
      unseen,
    };
  });
}

/** The declared files that cover none of the changed ones. */
export function declaredBeyond(declared: string[], changed: string[]): string[] {
  const exact = new Set(changed);
  return declared.filter((file) => !exact.has(file) && !changed.some(claimMatcher([file])));
}

/** The unlanded branches of active tasks, but for those that stand at one of the `known` commits. */
export async function activeWork(context: ScanContext, git: GitContext, known: Work[]): Promise<Work[]> {
  const { inspection, tasks } = context;
  const { view, base } = git;
  const commits = new Set(known.map(({ edit }) => edit?.party.commit.sha));
  const entries = othersThan(base, undefined, await findInFlight(view, inspection, undefined, { tasks }));
  const parties = entries.flatMap((entry) => {
    const { party, task } = entry;
    if (failed(party)) reportFailure(inspection, entry, party);
    return failed(party) || commits.has(party.commit.sha) ? [] : [{ ...party, taskId: task?.id, agent: task?.owner }];
  });
  const landed = await landedAmong(view, base, parties);
  const works: Work[] = [];
  for (const party of parties.filter((other) => !landed.has(other))) {
    const { bases, own } = await view.engine.projector.fork(base.commit, party.commit);
    const edit = { party, start: bases[0] ?? party.commit.sha, changes: changedFiles(own) };
    works.push({ taskId: party.taskId ?? "", agent: party.agent, edit, landed: false, unseen: [] });
  }
  return works;
}
