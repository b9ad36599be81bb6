import { useMemo } from "preact/hooks";
import type { RepoInfo } from "../../model/repo.js";
import type { WorkItem } from "../../model/work.js";
import type { Live } from "../live.js";
import {
  ConflictLink,
  Folded,
  MARKS,
  PullLink,
  plural,
  Quiet,
  Some,
  Table,
  Time,
  Uncommitted,
  Warnings,
} from "../parts.js";
import { keyInRepo, type ListedWork, type OpenConflicts } from "./work-data.js";
import { BlockReasons, ShortList, TaskLink } from "./work-parts.js";
import { failsNow, type WorkResults, WorkVerification } from "./work-verification.js";

export const WHAT_WORK_IS = "Work is a linked worktree, the branch of a task, or a branch that --watch names.";
const HEADINGS = ["Ref", "State", "Tasks", "Conflicts", "Verified", "Moved"];

/** Why what is known of these repositories may be incomplete or old. */
export function repoGaps(repos: RepoInfo[]): string[] {
  return repos.flatMap(({ name, path, error, fetch_error, forge }) =>
    [
      error && `${name} cannot be read: ${error}`,
      !error && !path && "No repository is served, so only the claims of tasks are compared",
      fetch_error && `${name} could not be fetched, so its branches may be out of date: ${fetch_error}`,
      forge?.error && `The pull requests of ${name} may be out of date: ${forge.error}`,
    ].filter((gap): gap is string => Boolean(gap)),
  );
}

export function Gaps({ gaps }: { gaps: string[] }) {
  if (gaps.length === 0) return null;
  return (
    <div class="gaps medium" role="status">
      <strong>Not everything was inspected</strong>
      <ShortList items={gaps} most={5}>
        {(gap) => gap}
      </ShortList>
    </div>
  );
}

function blocksOf({ repo, task_ids }: WorkItem, open?: OpenConflicts) {
  return task_ids.map((id) => open?.blocks.get(keyInRepo(repo, id))).filter((blocks) => blocks !== undefined);
}

function ConflictsOf({
  work: { conflict_ids: ids, warnings, state, compared },
  open,
}: {
  work: WorkItem;
  open?: OpenConflicts;
}) {
  const [first] = ids;
  if (!first && state === "in_flight" && !compared) return <span class="quiet">not compared yet</span>;
  if (!first) return <span class="quiet">{warnings.length > 0 ? "not fully inspected" : "none"}</span>;
  const severities = new Set(ids.map((id) => open?.byId.get(id)?.severity));
  const gravest = (["high", "medium"] as const).find((severity) => severities.has(severity));
  const label = (
    <span class={`badge ${gravest ?? ""}`} title={gravest}>
      {gravest && <span aria-hidden="true">{MARKS[gravest]} </span>}
      {plural(ids.length, "conflict")}
    </span>
  );
  if (ids.length === 1) return <ConflictLink id={first}>{label}</ConflictLink>;
  return (
    <Folded summary={label}>
      {() => (
        <ShortList items={ids} most={10}>
          {(id) => <ConflictLink id={id}>{open?.byId.get(id)?.description ?? id}</ConflictLink>}
        </ShortList>
      )}
    </Folded>
  );
}

interface WorkTableProps {
  work: ListedWork;
  open?: OpenConflicts;
  results: Live<WorkResults>;
  showsRepo: boolean;
  most: number;
}

export function WorkTable({ work: { items, more, repos }, open, results, showsRepo, most }: WorkTableProps) {
  // What needs attention is never among the rows that are cut off. Ties keep their order, so rows seldom move.
  const sorted = useMemo(() => {
    const weight = (work: WorkItem) =>
      4 * Number(blocksOf(work, open).length > 0) +
      2 * Number(work.warnings.length > 0 || (results.data !== undefined && failsNow(work, results.data))) +
      Number(work.conflict_ids.length > 0);
    return items.length > most ? items.toSorted((a, b) => weight(b) - weight(a)) : items;
  }, [items, open, results.data, most]);

  function cells(work: WorkItem) {
    const { repo, ref, pull_request, target, task_ids, conflict_ids } = work;
    const info = repos.find(({ name }) => name === repo);
    return [
      <>
        <strong>{ref}</strong>
        {pull_request !== null && (
          <>
            {" "}
            <PullLink number={pull_request} url={work.pull_request_url} />
          </>
        )}
        {(pull_request !== null || target !== info?.base_branch) && ` → ${target}`}
        {showsRepo && ` in ${repo}`}
        <div class="quiet path">{work.worktree}</div>
        <Warnings warnings={work.warnings} />
      </>,
      <>
        {work.state.replace("_", " ")}
        <Uncommitted of={work} />
        <div class="quiet">{plural(work.changed_files, "file")}</div>
      </>,
      <>
        {task_ids.length === 0 && <span class="quiet">none</span>}
        <ShortList items={task_ids} most={3}>
          {(id) => <TaskLink repo={showsRepo ? repo : undefined} id={id} />}
        </ShortList>
        <div class="quiet">{work.agent}</div>
      </>,
      <>
        <ConflictsOf work={work} open={open} />
        {blocksOf(work, open).map((blocks) => (
          <Folded key={blocks[0].wp_id} summary={<span class="failing">{blocks[0].wp_id} is blocked</span>}>
            {() => <BlockReasons blocks={blocks} conflicts={open?.byId} />}
          </Folded>
        ))}
      </>,
      results.data && !results.error ? (
        <WorkVerification
          work={work}
          results={results.data}
          repo={info}
          hasClash={conflict_ids.some((id) => open?.byId.get(id)?.type !== "claim")}
        />
      ) : (
        <span class="quiet">{results.error ? "could not be read" : "…"}</span>
      ),
      <Time key="moved" iso={work.moved_at} />,
    ];
  }
  return (
    <div class="work">
      <Some items={sorted} most={most}>
        {(shown) => (
          <Table headings={HEADINGS} items={shown} keyOf={(work) => keyInRepo(work.repo, work.work_id)} cells={cells} />
        )}
      </Some>
      {more && <Quiet>Only the first {items.length} are listed. The Work tab's filters reach the rest.</Quiet>}
    </div>
  );
}
