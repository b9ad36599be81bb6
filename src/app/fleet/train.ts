import type { Party } from "../../judge/party.js";
import type { Train, TrainRequest } from "../../model/fleet.js";
import { stopsMerge } from "../comparison.js";
import type { CheckContext } from "../inspection.js";
import { comparePairs } from "./pairs.js";
import { overFleet, type Roster } from "./roster.js";
import { explainEjection } from "./train-blame.js";
import { dependenciesAmong, dependenciesFirst, leastContendedFirst } from "./train-order.js";
import { hasLanded, type Run, runTrain } from "./train-run.js";

type Answer = Pick<Train, "landable" | "ejected" | "merged_tree_sha" | "findings">;

/** Which refs land, one after another. Only an order that was really merged is returned. */
export function inspectTrain(context: CheckContext & { signal: AbortSignal }, request: TrainRequest): Promise<Train> {
  const nothing: Answer = { landable: [], ejected: [], merged_tree_sha: "", findings: [] };
  return overFleet(context, request, nothing, async (roster) => {
    const needs = dependenciesAmong(roster.parties, roster.tasks);
    const given = await runTrain(
      roster,
      request.reorder ? dependenciesFirst(roster.parties, needs) : roster.parties,
      needs,
    );
    const run =
      request.reorder && given.landed.length < roster.parties.length ? await improve(roster, given, needs) : given;
    warnOfEarlyLandings(roster, run.landed, needs);

    const ejected: Answer["ejected"] = [];
    for (const turn of run.turns.filter((each) => !hasLanded(each))) {
      if (turn.error) roster.giveUp(turn.party.name, turn.error);
      else ejected.push(await explainEjection(roster, turn));
    }
    const findings = run.turns.filter(hasLanded).flatMap((turn) => turn.findings);
    const answer = { landable: run.landed.map(({ name }) => name), ejected, merged_tree_sha: run.tree, findings };
    return { answer, conflict: ejected.length > 0 };
  });
}

/** The pairs suggest an order, and it is kept only if it really lands more. */
async function improve(roster: Roster, given: Run, needs: Map<Party, Party[]>): Promise<Run> {
  const logical = roster.logical === "block" ? "block" : "off";
  const { withBase, pairs } = await comparePairs({ ...roster, logical, giveUp() {} });
  const stops = (entry: (typeof withBase)[number] | (typeof pairs)[number]) =>
    entry.conflicted.length > 0 || entry.findings.some((finding) => stopsMerge(finding, logical));
  const stale = new Set(withBase.filter(stops).map(({ party }) => party));
  const rivals = new Map(roster.parties.map((party) => [party, new Set<Party>()]));
  for (const { a, b } of pairs.filter(stops)) {
    rivals.get(a)?.add(b);
    rivals.get(b)?.add(a);
  }
  const hopeful = roster.parties.filter(
    (party) => ![party, ...(needs.get(party) ?? [])].some((each) => stale.has(each)),
  );
  const first = leastContendedFirst(hopeful, rivals, needs);
  const order = dependenciesFirst(
    [...roster.parties.filter((party) => first.includes(party)), ...roster.parties],
    needs,
  );
  const other = await runTrain(roster, order, needs);
  return other.landed.length > given.landed.length ? other : given;
}

function warnOfEarlyLandings(
  { inspection, tasks, parties }: Roster,
  landed: Party[],
  needs: Map<Party, Party[]>,
): void {
  const before = new Set<Party>();
  const aboard = new Set(parties.map(({ taskId }) => taskId));
  const isOutstanding = (id: string) => !aboard.has(id) && (tasks.get(id)?.status ?? "completed") !== "completed";
  for (const party of landed) {
    const late = needs.get(party)?.find((other) => !before.has(other));
    if (late)
      inspection.warn("dependency_order", `${party.name} lands ahead of ${late.name}, whose task its own waits for`);
    const absent = tasks.get(party.taskId ?? "")?.blocked_by.find(isOutstanding);
    if (absent)
      inspection.warn(
        "dependency_order",
        `the task of ${party.name} waits for task ${absent}, which is unfinished and not in the train`,
      );
    before.add(party);
  }
}
