import { useState } from "preact/hooks";
import type { Block } from "../../model/block.js";
import type { Conflict, ResolvedConflict } from "../../model/conflict.js";
import type { HistoryEvent } from "../../model/event.js";
import type { TaskView } from "../../model/task.js";
import { ApiError, get, getAll } from "../api.js";
import { ConflictList } from "../conflict-table.js";
import { useLive } from "../live.js";
import {
  FactList,
  Loaded,
  PullLink,
  Quiet,
  Section,
  SeverityBadge,
  Some,
  stateOf,
  Time,
  Uncommitted,
} from "../parts.js";
import { href, type ViewProps } from "../route.js";
import { BlockedTasks } from "./conflict-blocks.js";
import { describeEvent } from "./event-text.js";
import { EvidenceView } from "./evidence.js";
import { ResolveForm } from "./resolve-form.js";

const FILES_SHOWN = 12;
const NOTHING = { items: [], more: false };

/** Gives nothing for an address that stays wrong however often it is tried. */
function unlessNotFound(error: unknown): null {
  if (error instanceof ApiError && error.status === 404) return null;
  throw error;
}

/** `id` is as the address has it, already encoded. */
async function load(id: string) {
  const conflict = await get<Conflict>(`conflicts/${id}`).catch(unlessNotFound);
  if (!conflict) return null;
  const { conflict_id, repo, cause_id, blocking, task_ids } = conflict;
  const lists = await Promise.all([
    blocking ? getAll<Block>("blocks", { conflict_id }) : NOTHING,
    blocking ? getAll<Block>("blocks", { repo }) : NOTHING,
    getAll<HistoryEvent>("history", { conflict_id }),
    getAll<Conflict>("conflicts", { repo, cause_id }),
    blocking || task_ids.length > 0 ? getAll<TaskView>("tasks", { repo }) : NOTHING,
  ]);
  const [blocks, ofRepo, events, ofCause, tasks] = lists;
  return {
    conflict,
    blocks: blocks.items,
    otherBlocks: ofRepo.items.filter((block) => block.blocking_conflict_id !== conflict_id),
    events: events.items,
    others: ofCause.items.filter((other) => other.conflict_id !== conflict_id),
    tasks: tasks.items,
    isCut: lists.some(({ more }) => more),
  };
}

function Facts({ conflict, tasks }: { conflict: Conflict; tasks: TaskView[] }) {
  const landed = new Set(tasks.filter((task) => task.landed).map(({ id }) => id));
  const facts = {
    Repository: conflict.repo,
    Tasks: conflict.task_ids.map((id) => (landed.has(id) ? `${id} (landed)` : id)).join(", "),
    Agents: conflict.agents.join(", "),
    "Pull requests": conflict.pull_requests?.map(({ ref, number, url }) => (
      <div key={ref}>
        <PullLink number={number} url={url} /> {ref}
      </div>
    )),
    Files: conflict.files.length > 0 && (
      <Some items={conflict.files} most={FILES_SHOWN}>
        {(shown) => shown.join(", ")}
      </Some>
    ),
    Revision: conflict.revision,
    "Last seen": <Time iso={conflict.last_seen} />,
    Id: conflict.conflict_id,
  };
  return <FactList facts={facts} />;
}

function Head({ conflict, tasks }: { conflict: Conflict; tasks: TaskView[] }) {
  const { rule, severity, description, still_present, absent_reason, resolved_by, resolution_note } = conflict;
  return (
    <>
      <h1>{rule.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase())}</h1>
      <p>
        <SeverityBadge severity={severity} />{" "}
        <span class="badge" id="state">
          {stateOf(conflict)}
        </span>
        <Uncommitted of={conflict} />
      </p>
      <p class="lead">{description}</p>
      {!still_present && (
        <p class="absent">
          The clash is no longer present{absent_reason && `: ${absent_reason}`}. Below is what was last seen.
        </p>
      )}
      {resolved_by !== undefined && (
        <p class="calm note">
          ✓ Resolved by {resolved_by}
          {resolution_note && `: ${resolution_note}`}
        </p>
      )}
      <Facts conflict={conflict} tasks={tasks} />
      <Section title="Both sides">
        <EvidenceView finding={conflict} sides={conflict.sides} />
      </Section>
      <Section title="Recommendation">
        <p>{conflict.recommendation}</p>
        {conflict.actions?.map(({ ref, text, command }) => (
          <p key={`${ref} ${text}`}>
            <strong>{ref}</strong>: {text}. {command && <code>{command}</code>}
          </p>
        ))}
      </Section>
    </>
  );
}

function Outcome({ of: { resolved_ids, warnings } }: { of: ResolvedConflict }) {
  return (
    <>
      {resolved_ids.length > 1 && <p class="calm">✓ All {resolved_ids.length} conflicts of this cause are resolved.</p>}
      {warnings.map(({ message }) => (
        <p key={message} class="banner" role="alert">
          Warning: {message}
        </p>
      ))}
    </>
  );
}

function Timeline({ events }: { events: HistoryEvent[] }) {
  return (
    <Section title="Timeline">
      <ol class="timeline">
        {events.map((event) => (
          <li key={event.seq}>
            <div class="quiet">
              <Time iso={event.at} />
            </div>
            <span class="note">{describeEvent(event)}</span>
          </li>
        ))}
      </ol>
      {events[0]?.type !== "conflict.detected" && <Quiet>Its earlier events have been moved to an archive.</Quiet>}
    </Section>
  );
}

function letGoIn(events: HistoryEvent[]): string[] {
  return events.flatMap(({ type, task_ids }) => (type === "task.unblocked" ? task_ids : []));
}

export function ConflictView({ parts: [, id = ""], query, me }: ViewProps) {
  const live = useLive(`conflict ${id}`, () => load(id));
  const [resolved, setResolved] = useState<ResolvedConflict>();
  function takeAnswer(answer?: ResolvedConflict): void {
    setResolved(answer);
    live.reload();
  }
  return (
    <>
      {!live.data && <h1>Conflict</h1>}
      <Loaded of={live}>
        {(data) => {
          if (!data) {
            return (
              <p>
                No conflict has this id. <a href={href("conflicts")}>List the conflicts</a>
              </p>
            );
          }
          const { conflict, blocks, otherBlocks, events, others, tasks, isCut } = data;
          const titles = new Map(tasks.map((task) => [task.id, task.title]));
          return (
            <>
              <Head conflict={conflict} tasks={tasks} />
              {resolved && conflict.status === "resolved" && <Outcome of={resolved} />}
              {isCut && <p class="banner">There are too many tasks, blocks or events to read, so some are left out.</p>}
              <div class="columns">
                <div>
                  {others.length > 0 && (
                    <Section title="Open with the same cause">
                      <ConflictList conflicts={others} />
                    </Section>
                  )}
                  <BlockedTasks blocks={blocks} otherBlocks={otherBlocks} letGo={letGoIn(events)} titles={titles} />
                  <Timeline events={events} />
                </div>
                <ResolveForm
                  conflict={conflict}
                  me={me}
                  othersWithCause={others.length}
                  wholeCause={query.whole_cause === "true"}
                  onAnswer={takeAnswer}
                />
              </div>
            </>
          );
        }}
      </Loaded>
    </>
  );
}
