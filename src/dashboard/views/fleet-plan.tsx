import type { Plan } from "../../model/fleet.js";
import type { Task } from "../../model/task.js";
import { getAll } from "../api.js";
import { CoverageNote, Quiet, Some, Warnings } from "../parts.js";
import { ask } from "./fleet-answers.js";
import { NotChecked, shortfallsOf } from "./fleet-parts.js";

interface TitledPlan extends Plan {
  titles: Map<string, string | undefined>;
}

export async function loadPlan(body: { repo?: string; max_parallel?: number }, left: AbortSignal): Promise<TitledPlan> {
  const [plan, { items }] = await Promise.all([
    ask<Plan>("plan", body, left, 60_000),
    getAll<Task>("tasks", { repo: body.repo, status: "pending" }),
  ]);
  return { ...plan, titles: new Map(items.map(({ id, title }) => [id, title])) };
}

export function PlanAnswer({ plan }: { plan: TitledPlan }) {
  const { waves, waiting, deferred, coverage, warnings, titles } = plan;
  const [unknown, guessed] = [new Set(plan.unchecked), new Set(plan.predicted)];
  const reasons = new Map([...deferred, ...waiting].map(({ task_id, reason }) => [task_id, reason]));
  // Tasks with no files have headings of their own, and cast no doubt on the others.
  const gaps = coverage.gaps.filter(({ code }) => code !== "no_files");
  const shortfalls = shortfallsOf({ warnings, coverage: { ...coverage, gaps } });
  const isEmpty = waves.flat().length + waiting.length === 0;

  const group = (heading: string, ids: string[]) =>
    ids.length > 0 && (
      <div key={heading}>
        <h3>
          {heading} ({ids.length})
        </h3>
        <Some items={ids} most={10}>
          {(shown) => (
            <ul class="rows">
              {shown.map((id) => (
                <li key={id}>
                  <strong>{id}</strong> {titles.get(id)}
                  <div class="quiet">{reasons.get(id)}</div>
                </li>
              ))}
            </ul>
          )}
        </Some>
      </div>
    );
  const wave = (ids: string[], index: number) => {
    const number = `Wave ${index + 1}`;
    const name = index > 0 ? number : shortfalls.length > 0 ? `${number}, not fully checked` : "Can start now";
    return [
      group(
        name,
        ids.filter((id) => !unknown.has(id) && !guessed.has(id)),
      ),
      group(
        `${name}, by predicted files`,
        ids.filter((id) => guessed.has(id)),
      ),
      group(
        `${number}, unchecked: no files known`,
        ids.filter((id) => unknown.has(id)),
      ),
    ];
  };
  return (
    <>
      <NotChecked reasons={shortfalls} />
      {waves[0]?.length === 0 && <Quiet>{isEmpty ? "No task is pending." : "No task can start yet."}</Quiet>}
      <Some items={waves} most={8}>
        {(shown) => shown.flatMap(wave)}
      </Some>
      {group(
        "Waiting",
        waiting.map(({ task_id }) => task_id),
      )}
      <Warnings warnings={warnings} />
      {!isEmpty && <CoverageNote of={{ outcome: "unknown", coverage }} />}
    </>
  );
}
