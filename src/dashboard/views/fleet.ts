import type { Matrix, Plan, Train } from "../../model/fleet.js";
import { post } from "../api.js";
import { type Child, fill, h } from "../dom.js";
import {
  coverageText,
  field,
  filters,
  input,
  plural,
  problem,
  quiet,
  section,
  select,
  some,
  table,
  warningList,
} from "../parts.js";
import type { DashboardView, ViewContext } from "../route.js";
import { heatMap } from "./heat-map.js";

const NO_REFS =
  "No branch is in flight. Add a worktree, give running tasks a branch, or name refs above, such as agent/*.";

export function fleetView({ query, repos, signal }: ViewContext): DashboardView {
  const repo = query.repo ?? repos[0];
  const refs = query.refs?.split(/[\s,]+/).filter(Boolean);
  const request = { repo, refs: refs?.length ? refs : undefined, logical: query.logical || undefined };
  const [matrix, waves, train, outdated] = [
    h("div"),
    h("div", {}, quiet("Loading…")),
    h("div"),
    h("span", { class: "quiet" }),
  ];
  const form = filters(
    "fleet",
    "Apply",
    field("Refs", input("refs", query, { placeholder: "All work in flight" })),
    field(
      "Logical rules",
      select("logical", { "": "As configured", warn: "List", block: "Count", off: "Off" }, query.logical),
    ),
    field("Heat map", select("all", { "": "Refs with findings", true: "All refs" }, query.all)),
    field("Train order", select("reorder", { "": "As given", true: "Land the most" }, query.reorder)),
    field("Most at once", input("max_parallel", query, { type: "number", min: "1" })),
  );

  /** These two can take seconds, so they run on request and not on every event. */
  async function compare(): Promise<void> {
    fill(outdated, []);
    for (const part of [matrix, train]) fill(part, quiet("Comparing…"));
    const show = <T>(part: HTMLElement, answer: Promise<T>, render: (value: T) => Child) =>
      answer.then(render, problem).then((content) => fill(part, content));
    await show(matrix, post<Matrix>("matrix", request, signal), (answer) => matrixPart(answer, query.all === "true"));
    await show(train, post<Train>("merge-train", { ...request, reorder: query.reorder === "true" }, signal), trainPart);
  }
  async function refresh(): Promise<void> {
    fill(waves, planPart(await post<Plan>("plan", { repo, max_parallel: Number(query.max_parallel) || undefined })));
  }
  void compare();
  return {
    title: "Fleet",
    content: [
      h("h1", {}, repos.length > 1 ? `Fleet of ${repo}` : "Fleet"),
      form,
      h("p", {}, h("button", { type: "button", click: compare }, "Compare again"), " ", outdated),
      section("Pairs", matrix),
      h("div", { class: "columns" }, section("Planned waves", waves), section("Merge train", train)),
    ],
    refresh,
    follows({ type }) {
      if (!type.startsWith("check."))
        fill(outdated, "Things have happened since the pairs and the train were compared.");
      return !type.startsWith("check.");
    },
  };
}

function matrixPart(matrix: Matrix, showAll: boolean): Child {
  const { refs, pairs, base_conflicts, error, warnings, unchecked } = matrix;
  if (error) return problem(new Error(error));
  const counts = `${plural(refs.length, "ref")}, ${plural(pairs.length, "pair")} with findings, ${base_conflicts.length} in conflict with ${matrix.base_ref}.`;
  return [
    unchecked.length > 0 && problem(new Error(`Not inspected: ${some(unchecked)}`)),
    refs.length === 0 ? quiet(NO_REFS) : [h("p", {}, counts), quiet(coverageText(matrix)), heatMap(matrix, showAll)],
    refs.length + unchecked.length > 0 && warningList(warnings),
  ];
}

function chips(names: string[], most = 40): Child {
  const list = (shown: string[]) =>
    h(
      "ul",
      { class: "chips" },
      shown.map((name) => h("li", {}, name)),
    );
  return [
    list(names.slice(0, most)),
    names.length > most && h("details", {}, h("summary", {}, `${names.length - most} more`), list(names.slice(most))),
  ];
}

function longTable(headings: string[], rows: Child[][], most = 10): Child {
  return [
    table(headings, rows.slice(0, most)),
    rows.length > most &&
      h("details", {}, h("summary", {}, `${rows.length - most} more`), table(headings, rows.slice(most))),
  ];
}

function planPart({ waves, waiting, deferred, unchecked, predicted, warnings }: Plan): Child {
  if (waves.flat().length + waiting.length === 0) return quiet("No task is pending.");
  const [unknown, guessed] = [new Set(unchecked), new Set(predicted)];
  const group = (heading: string, ids: string[]) => ids.length > 0 && [h("h3", {}, heading), chips(ids)];
  const wave = (ids: string[], index: number) => {
    const [name, plainName] = index === 0 ? ["Can start now", "Wave 1"] : [`Wave ${index + 1}`, `Wave ${index + 1}`];
    if (ids.length === 0) return [h("h3", {}, name), quiet("Nothing.")];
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
        `${plainName}, unchecked: no files known`,
        ids.filter((id) => unknown.has(id)),
      ),
    ];
  };
  const later = deferred.map(({ task_id, wave, reason }) => [task_id, String(wave + 1), reason]);
  const reasons = waiting.map(({ task_id, reason }) => [task_id, reason]);
  return [
    waves.map(wave),
    later.length > 0 && [h("h3", {}, "Deferred"), longTable(["Task", "Wave", "Why"], later)],
    waiting.length > 0 && [h("h3", {}, "Waiting"), longTable(["Task", "Why"], reasons)],
    warningList(warnings),
  ];
}

function trainPart(train: Train): Child {
  const { landable, ejected, error } = train;
  if (error) return problem(new Error(error));
  if (landable.length + ejected.length === 0) return quiet("Nothing to land.");
  const rows = ejected.map(({ ref, reason, conflicted_files }) => [
    ref,
    [reason, h("div", { class: "quiet path" }, some(conflicted_files))],
  ]);
  return [
    h("h3", {}, `Landing, in this order (${landable.length})`),
    chips(landable),
    ejected.length > 0 && [h("h3", {}, `Ejected (${ejected.length})`), longTable(["Ref", "Why"], rows)],
    quiet(coverageText(train)),
  ];
}
