import type { Party } from "../../judge/party.js";
import { asDeconflictError, type DeconflictError } from "../../model/errors.js";
import type { Finding } from "../../model/finding.js";
import { judge, stoppingFiles } from "../comparison.js";
import type { Roster } from "./roster.js";

/** What became of one ref when its turn came. */
export interface Turn {
  party: Party;
  /** The refs that had landed by then. */
  after: Party[];
  /** Empty when it landed. */
  conflicted: string[];
  findings: Finding[];
  /** An ejected ref whose task this one's waits for. */
  awaited?: Party;
  error?: DeconflictError;
}

export interface Run {
  turns: Turn[];
  landed: Party[];
  tree: string;
}

export const hasLanded = ({ conflicted, awaited, error }: Turn): boolean =>
  conflicted.length === 0 && !awaited && !error;

/** Merges a ref onto `head`, and gives the new head if nothing stops it. */
export async function tryLanding(roster: Roster, head: Party, party: Party) {
  const { repo, view, logical, signal } = roster;
  signal.throwIfAborted();
  const comparison = await judge(repo, view, { base: head, candidate: party, others: [], logical });
  const { findings } = comparison.withBase;
  const conflicted = stoppingFiles(comparison, logical);
  return { comparison, findings, conflicted, next: advance(roster, head, party, comparison.merge.tree) };
}

export function advance({ view, base }: Roster, head: Party, party: Party, tree: string): Party {
  return {
    name: `${base.name} with the train`,
    commit: view.engine.shadow.commit(tree, [head.commit.sha, party.commit.sha]),
  };
}

/** Lands the refs one after another in the shadow. `needs` gives the refs that each one's task waits for. */
export async function runTrain(roster: Roster, order: Party[], needs: Map<Party, Party[]>): Promise<Run> {
  const { base, inspection, logical, signal } = roster;
  const turns: Turn[] = [];
  const left = new Set<Party>();
  let landed: Party[] = [];
  let head = base;
  for (const party of order) {
    const turn: Turn = {
      party,
      after: landed,
      conflicted: [],
      findings: [],
      awaited: needs.get(party)?.find((other) => left.has(other)),
    };
    turns.push(turn);
    try {
      if (!turn.awaited) {
        const { comparison, findings, conflicted, next } = await tryLanding(roster, head, party);
        inspection.warnings.push(...comparison.warnings);
        if (comparison.analysisError && logical === "block" && conflicted.length === 0) throw comparison.analysisError;
        inspection.noteAnalysis(comparison, "warn");
        Object.assign(turn, { findings, conflicted });
        if (conflicted.length === 0) [head, landed] = [next, [...landed, party]];
      }
    } catch (error) {
      signal.throwIfAborted();
      turn.error = asDeconflictError(error);
    }
    if (!hasLanded(turn)) left.add(party);
  }
  return { turns, landed, tree: head.commit.tree };
}
