import { perOwner, zip } from "../base/collections.js";
import type { Checkout, Engine } from "../git/index.js";
import { linesOfWork, type WorkLine } from "./lines.js";
import { identify } from "./names.js";
import type { Mention } from "./sources.js";
import type { BaseView, KeptWork, Survey } from "./survey.js";
import { type TrackedWork, type TrackOptions, trackLines, unmentioned } from "./tracked.js";

/** The clock plays a part in what is idle, and a failure to read may pass, so no state is taken over for longer. */
const HOLDS_MS = 5000;

/** What an earlier request made of a line. */
interface Standing {
  /** The base, and the time. */
  moment: string;
  line: WorkLine;
  work: TrackedWork;
}

const standingsIn = perOwner((_engine: Engine) => new WeakMap<KeptWork, Standing>());

/**
 * All the work that a repository has, each piece with its state. Reading it changes nothing. Between two checks few
 * branches move, so without `options` the others keep the state that they had.
 */
export async function trackWork(survey: Survey, git: BaseView, options?: TrackOptions): Promise<TrackedWork[]> {
  const { view, base } = git;
  const lines = await linesOfWork(survey, git);
  const ids = identify(survey, view, lines);
  const lost = unmentioned(survey, view, new Set(ids));
  if (options || lines.length === 0) return trackLines(survey, git, { lines, ids, lost }, options ?? {});

  const [standings, checkouts] = [standingsIn(view.engine), await view.worktrees.checkouts()];
  const moment = `${base.label} ${base.commit.sha} ${Math.floor(survey.memory.now / HOLDS_MS)}`;
  const entries = zip(lines, ids).map(([line, id]) => {
    const stored = survey.memory.records.get(id);
    const record = stored && isPlain(line, stored, checkouts) ? stored : undefined;
    const known = record && standings.get(record);
    return { line, id, record, work: known?.moment === moment && isAlike(known.line, line) ? known.work : undefined };
  });
  const open = entries.filter(({ work }) => !work);
  const fresh = await trackLines(
    survey,
    git,
    { lines: open.map(({ line }) => line), ids: open.map(({ id }) => id), lost },
    {},
  );
  for (const [index, entry] of open.entries()) {
    entry.work = fresh[index] as TrackedWork;
    if (entry.record) standings.set(entry.record, { moment, line: entry.line, work: entry.work });
  }
  return [...entries.map(({ work }) => work as TrackedWork), ...fresh.slice(open.length)];
}

/** Whether the line, its record and the base decide alone. A worktree, a pull request or a second task bring in more. */
function isPlain({ work, mentions, checkout }: WorkLine, record: KeptWork, checkouts: Checkout[]): boolean {
  if (!work.commit || work.warnings || checkout || record.pull || record.handed_over) return false;
  const owner = mentions[0]?.taskId;
  return (
    mentions.every(({ pull, taskId = owner }) => !pull && taskId === owner) &&
    checkouts.every(({ label, head }) => head || label !== record.worktree)
  );
}

function isAlike(one: WorkLine, two: WorkLine): boolean {
  const { name, label, matched, commit } = one.work;
  const { work, mentions } = two;
  if (one.ref !== two.ref || name !== work.name || label !== work.label || matched !== work.matched) return false;
  if (commit?.sha !== work.commit?.sha || one.mentions.length !== mentions.length) return false;
  return one.mentions.every((mention, index) => saysTheSame(mention, mentions[index] as Mention));
}

function saysTheSame(one: Mention, two: Mention): boolean {
  const agrees = (key: string) => one[key as keyof Mention] === two[key as keyof Mention];
  return one === two || (Object.keys(one).every(agrees) && Object.keys(two).every(agrees));
}
