import type { TaskStatus, TaskView } from "../../model/task.js";
import { getAll } from "../api.js";
import { useLive } from "../live.js";
import { ChoiceField, ConflictLink, Filters, Folded, Loaded, Quiet, Section, Some, TextField, Time } from "../parts.js";
import { href, type ViewProps } from "../route.js";
import { keyInRepo } from "./work-data.js";
import { BlockReasons, ShortList } from "./work-parts.js";

const STATUSES: Record<TaskStatus, string> = {
  in_progress: "In progress",
  in_review: "In review",
  blocked: "Marked as blocked",
  pending: "Pending",
  completed: "Completed",
  failed: "Failed",
  cancelled: "Cancelled",
};
/** Predictions and landings come with no event. */
const POLL_MS = 5000;
const CARDS_SHOWN = 30;
const BY_NUMBER = new Intl.Collator("en", { numeric: true });

function Facts({ task }: { task: TaskView }) {
  const { lease, files, predicted_files = [], blocked_by, resolves, on_hold, defer_until } = task;
  return (
    <>
      {lease && (
        <div class="quiet">
          Claimed by {lease.owner} until <Time iso={lease.expires_at} />
        </div>
      )}
      {on_hold && <div class="quiet">On hold: {on_hold}</div>}
      {defer_until && (
        <div class="quiet">
          Deferred until <Time iso={defer_until} />
        </div>
      )}
      {blocked_by.length > 0 && (
        <div class="quiet">
          Depends on{" "}
          <Some items={blocked_by} most={8}>
            {(shown) => shown.join(", ")}
          </Some>
        </div>
      )}
      {files.length > 0 && <h4>Claims</h4>}
      <ShortList items={files} most={4}>
        {(file) => <span class="path">{file}</span>}
      </ShortList>
      {predicted_files.length > 0 && <h4>Predicted, not claimed</h4>}
      <ShortList items={predicted_files} most={3} keyOf={({ path }) => path}>
        {({ path, why }) => (
          <>
            <span class="path">{path}</span> <span class="quiet">{why}</span>
          </>
        )}
      </ShortList>
      {resolves.length > 0 && <h4>Meant to fix</h4>}
      <ShortList items={resolves} most={3}>
        {(id) => <ConflictLink id={id} />}
      </ShortList>
    </>
  );
}

function TaskCard({ task, showsRepo }: { task: TaskView; showsRepo: boolean }) {
  const { id, repo, title, description, owner, branch, blocked, blocks, landed, work_id } = task;
  const about = { task_id: id, ...(showsRepo && { repo }) };
  return (
    <article class={blocked ? "task held" : "task"}>
      <h3>
        {id} <span class="title">{title}</span> {blocked && <span class="badge high">blocked</span>}{" "}
        {landed && <span class="badge">landed</span>}
      </h3>
      <div class="quiet">{[showsRepo && `in ${repo}`, owner, branch].filter(Boolean).join(" · ")}</div>
      <Facts task={task} />
      {blocked && <h4>Held by</h4>}
      <BlockReasons blocks={blocks} />
      {description && <Folded summary="Description">{() => <p class="note">{description}</p>}</Folded>}
      <p class="pager quiet">
        {work_id && <a href={href("work", { ...about, state: "all" })}>Its work</a>}
        <a href={href("conflicts", about)}>Its conflicts</a>
        <a href={href("history", about)}>Its history</a>
      </p>
    </article>
  );
}

function Board({ tasks, showsRepo }: { tasks: TaskView[]; showsRepo: boolean }) {
  return (
    <>
      {Object.entries(STATUSES).map(([status, name]) => {
        const same = tasks
          .filter((task) => task.status === status)
          .sort((a, b) => Number(b.blocked) - Number(a.blocked) || BY_NUMBER.compare(a.id, b.id));
        if (same.length === 0) return null;
        return (
          <Section key={status} title={`${name} (${same.length})`}>
            <Some items={same} most={CARDS_SHOWN}>
              {(shown) => (
                <div class="board">
                  {shown.map((task) => (
                    <TaskCard key={keyInRepo(task.repo, task.id)} task={task} showsRepo={showsRepo} />
                  ))}
                </div>
              )}
            </Some>
          </Section>
        );
      })}
    </>
  );
}

export function TasksView({ query, repos }: ViewProps) {
  const { repo, status, owner, id, blocked } = query;
  const tasks = useLive(
    `tasks ${JSON.stringify([repo, status, owner])}`,
    () => getAll<TaskView>("tasks", { repo, status, owner }),
    { pollMs: POLL_MS },
  );
  const isWanted = (task: TaskView) =>
    (!id || task.id === id || task.former_id === id) && (!blocked || String(task.blocked) === blocked);
  return (
    <>
      <h1>Tasks</h1>
      <Filters path="tasks">
        <ChoiceField label="Status" name="status" query={query} choices={{ "": "Any", ...STATUSES }} />
        <ChoiceField
          label="Held by a conflict"
          name="blocked"
          query={query}
          choices={{ "": "Either", true: "Yes", false: "No" }}
        />
        <TextField label="Task" name="id" query={query} />
        <TextField label="Owner" name="owner" query={query} />
      </Filters>
      <Loaded of={tasks}>
        {({ items, more }) => (
          <>
            {more && (
              <p class="unsure">
                Only the first {items.length} tasks were read. Choose a status or an owner for the rest.
              </p>
            )}
            {!items.some(isWanted) && <Quiet>No task matches. Tasks come from PUT /tasks or from a task file.</Quiet>}
            <Board tasks={items.filter(isWanted)} showsRepo={repos.length > 1} />
          </>
        )}
      </Loaded>
    </>
  );
}
