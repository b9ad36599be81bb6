import type { Matrix, Train } from "../../model/fleet.js";
import { useLive } from "../live.js";
import { ChoiceField, CoverageNote, Filters, Loaded, plural, Quiet, Section, Warnings } from "../parts.js";
import { currentRoute, type Route, type ViewProps } from "../route.js";
import { useComparison, useTips } from "./fleet-answers.js";
import { Compared, NotChecked, shortfallsOf } from "./fleet-parts.js";
import { loadPlan, PlanAnswer } from "./fleet-plan.js";
import { TrainAnswer } from "./fleet-train.js";
import { HeatMap } from "./heat-map.js";

const NO_REFS =
  "No branch is in flight. Add a worktree, give running tasks a branch, or name refs above, such as agent/*.";
const PLAN_POLL_MS = 10_000;

function requestsOf(query: Route["query"], repos: string[]) {
  const repo = query.repo ?? repos[0];
  const named = query.refs?.split(/[\s,]+/).filter(Boolean);
  const tips = { repo, refs: named?.length ? named : undefined };
  const matrix = { ...tips, logical: query.logical || undefined };
  const train = { ...matrix, reorder: query.reorder === "true", skip_landed: true };
  return { tips, matrix, train, plan: { repo, max_parallel: Number(query.max_parallel) || undefined } };
}

function MatrixAnswer({ matrix, showsAll }: { matrix: Matrix; showsAll: boolean }) {
  const { refs, pairs, base_conflicts, base_ref, warnings } = matrix;
  const shortfalls = shortfallsOf(matrix);
  if (refs.length + shortfalls.length === 0) return <Quiet>{NO_REFS}</Quiet>;
  const hasFindings = pairs.length + base_conflicts.length > 0;
  return (
    <>
      <NotChecked reasons={shortfalls} />
      {hasFindings ? (
        <p>
          {plural(refs.length, "ref")}, {plural(pairs.length, "pair")} with findings, {base_conflicts.length} in
          conflict with {base_ref}.
        </p>
      ) : shortfalls.length === 0 ? (
        <p class="calm">✓ No findings among {plural(refs.length, "ref")}.</p>
      ) : (
        <p>
          {refs.length > 0
            ? `Nothing was found in what was checked of ${plural(refs.length, "ref")}.`
            : "No ref was compared."}
        </p>
      )}
      {(hasFindings || (showsAll && refs.length > 0)) && <HeatMap matrix={matrix} showsAll={showsAll} />}
      <Warnings warnings={warnings} />
      <CoverageNote of={shortfalls.length > 0 ? { ...matrix, outcome: "unknown" } : matrix} />
    </>
  );
}

export function FleetView({ query, repos }: ViewProps) {
  const requests = requestsOf(query, repos);
  const tips = useTips(requests.tips);
  const answers = {
    matrix: useComparison<Matrix>("matrix", requests.matrix, tips),
    train: useComparison<Train>("merge-train", requests.train, tips),
    plan: useLive(`plan ${JSON.stringify(requests.plan)}`, (left) => loadPlan(requests.plan, left), {
      pollMs: PLAN_POLL_MS,
    }),
  };
  /** The form has just set the address. A request that this changed loads by itself. */
  function compareAgain(): void {
    const typed = requestsOf(currentRoute().query, repos);
    for (const name of ["matrix", "train", "plan"] as const)
      if (JSON.stringify(typed[name]) === JSON.stringify(requests[name])) answers[name].reload();
  }
  return (
    <div class="fleet" onSubmit={compareAgain}>
      <h1>{repos.length > 1 ? `Fleet of ${requests.tips.repo}` : "Fleet"}</h1>
      <Filters path="fleet" button="Compare again">
        <label>
          <span>Refs</span>
          <input key={query.refs} name="refs" defaultValue={query.refs ?? ""} placeholder="All work in flight" />
        </label>
        <ChoiceField
          label="Logical rules"
          name="logical"
          query={query}
          choices={{ "": "As configured", warn: "List", block: "Count", off: "Off" }}
        />
        <ChoiceField
          label="Heat map"
          name="all"
          query={query}
          choices={{ "": "Refs with findings", true: "All refs" }}
        />
        <ChoiceField
          label="Train order"
          name="reorder"
          query={query}
          choices={{ "": "As given", true: "Land the most" }}
        />
        <label>
          <span>Most at once</span>
          <input
            key={query.max_parallel}
            name="max_parallel"
            type="number"
            min="1"
            defaultValue={query.max_parallel ?? ""}
          />
        </label>
      </Filters>
      <Section title="Pairs">
        <Compared of={answers.matrix}>
          {(matrix) => <MatrixAnswer matrix={matrix} showsAll={query.all === "true"} />}
        </Compared>
      </Section>
      <div class="columns">
        <Section title="Merge train">
          <Compared of={answers.train}>{(train) => <TrainAnswer train={train} query={query} />}</Compared>
        </Section>
        <Section title="Planned waves">
          <Loaded of={answers.plan}>{(plan) => <PlanAnswer plan={plan} />}</Loaded>
        </Section>
      </div>
    </div>
  );
}
