import { someOf } from "../../base/wording.js";
import { changedPaths } from "../../judge/changed-paths.js";
import type { Party } from "../../judge/party.js";
import { failed } from "../../model/errors.js";
import type { Finding } from "../../model/finding.js";
import type { Train } from "../../model/fleet.js";
import { judge, stopsMerge } from "../comparison.js";
import type { Roster } from "./roster.js";
import { advance, type Turn, tryLanding } from "./train-run.js";

/** Says which of the refs ahead of an ejected one it really conflicts with. */
export async function explainEjection(roster: Roster, turn: Turn): Promise<Train["ejected"][number]> {
  const { repo, view, base, logical } = roster;
  const { party, after, awaited, conflicted } = turn;
  const entry = { ref: party.name, conflicted_files: conflicted };
  if (awaited)
    return {
      ...entry,
      conflicts_with: [],
      findings: [],
      reason: `its task waits for that of ${awaited.name}, which did not land`,
    };

  const onlyText = !turn.findings.some(({ type }) => type === "logical");
  const comparison = await judge(repo, view, {
    base,
    candidate: party,
    others: after,
    logical: onlyText ? "off" : logical,
  });
  const stops = ({ clashes, findings }: { clashes: unknown[]; findings: Finding[] }) =>
    clashes.length > 0 || findings.some((finding) => stopsMerge(finding, logical));
  const guilty = comparison.withOthers.filter(stops);
  const withBase = stops(comparison.withBase) ? [comparison.withBase] : [];
  const causes = [...withBase, ...guilty];
  if (causes.length > 0) {
    const reason = `it conflicts with ${someOf(causes.map(({ other }) => other.name))}`;
    return {
      ...entry,
      conflicts_with: guilty.map(({ other }) => other.name),
      findings: causes.flatMap(({ findings }) => findings),
      reason,
    };
  }
  const together = (await smallestCause(roster, turn)).map(({ name }) => name);
  const findings = turn.findings.map((finding) => ({ ...finding, refs: [...together, party.name] }));
  return {
    ...entry,
    conflicts_with: together,
    findings,
    reason: `it conflicts with ${someOf(together)} together, and with none alone`,
  };
}

/** A set of the refs ahead that still stops it, and from which none can be left out. */
async function smallestCause(roster: Roster, { party, after, conflicted }: Turn): Promise<Party[]> {
  const stoppedBy = async (parties: Party[]) => {
    let head = roster.base;
    for (const each of parties)
      head = advance(roster, head, each, (await roster.view.engine.projector.merge(head.commit, each.commit)).tree);
    return (await tryLanding(roster, head, party)).conflicted.length > 0;
  };
  const changed = await changedPaths(roster.view.engine, roster.base, after);
  const near = after.filter((_, index) => {
    const paths = changed[index];
    return failed(paths) || paths?.some((path) => conflicted.includes(path));
  });
  let cause = (await stoppedBy(near)) ? near : after;
  // Halves are dropped first, so that a long train costs few tries.
  for (let size = Math.ceil(cause.length / 2); size >= 1; size = size === 1 ? 0 : Math.ceil(size / 2)) {
    for (let from = 0; from < cause.length; ) {
      const rest = cause.toSpliced(from, size);
      if (await stoppedBy(rest)) cause = rest;
      else from += size;
    }
  }
  return cause;
}
