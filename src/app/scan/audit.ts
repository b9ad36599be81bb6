import type { Sighting } from "../../model/conflict.js";
import { type ScanReport, warnOfGaps } from "./completion-scan.js";
import { examine } from "./examine.js";
import { standingsOf } from "./standing.js";
import { activeWork, worksOf } from "./survey.js";
import type { ScanContext } from "./work.js";

const RECENT_MS = 86_400_000;

/** Examines every pair among the work in flight and the completions of the last day, each once. */
export async function audit(context: ScanContext, now: Date): Promise<ScanReport> {
  const { store, repo, git } = context;
  const recent = store.scans.receivedSince(repo.name, new Date(now.getTime() - RECENT_MS).toISOString());
  const records = new Map([...store.scans.live(repo.name), ...recent].map((record) => [record.scan_id, record]));
  const standings = await standingsOf(
    context,
    [...records.values()].filter(({ completion }) => completion.scanned),
  );
  const completed = await worksOf(
    context,
    standings.filter(({ gone }) => !gone),
  );
  const works = [...completed, ...(git ? await activeWork(context, git, completed) : [])];
  const sightings: Sighting[] = [];
  for (const [index, work] of works.entries()) sightings.push(...(await examine(context, work, works.slice(0, index))));
  const gaps = works.filter((work) => warnOfGaps(context, work));
  return { sightings, notes: [], partial: gaps.length > 0, awaiting: false };
}
