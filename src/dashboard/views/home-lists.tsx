import type { Conflict } from "../../model/conflict.js";
import { byCause, ConflictTable } from "../conflict-table.js";
import { MARKS, plural, Quiet, Section, Some, Table } from "../parts.js";
import { href, type Route } from "../route.js";
import { keyInRepo, type OpenConflicts } from "./work-data.js";
import { BlockReasons, TaskLink } from "./work-parts.js";

const SHOWN = 8;
const BLOCKED_SHOWN = 50;

interface ListProps {
  open: OpenConflicts;
  showsRepo: boolean;
}

export function Tiles({ open: { conflicts, blocks, hasMoreConflicts, hasMoreBlocks } }: Pick<ListProps, "open">) {
  const tile = (count: number, isCut: boolean, label: string, kind: string, address: string) => (
    <a key={label} class={`tile ${count > 0 ? kind : ""}`} href={address}>
      <strong>
        {count.toLocaleString("en")}
        {isCut && "+"}
      </strong>
      {label}
    </a>
  );
  const waiting = conflicts.filter(({ blocking }) => blocking).length;
  return (
    <>
      <div class="tiles">
        {tile(waiting, hasMoreConflicts, "waiting for a person", "high", href("conflicts", { blocking: "true" }))}
        {(["high", "medium"] as const).map((severity) =>
          tile(
            conflicts.filter((each) => each.severity === severity).length,
            hasMoreConflicts,
            `${MARKS[severity]} open, ${severity}`,
            severity,
            href("conflicts", { severity }),
          ),
        )}
        {tile(blocks.size, hasMoreBlocks, "blocked tasks", "medium", href("tasks", { blocked: "true" }))}
      </div>
      {hasMoreConflicts && (
        <Quiet>
          This page covers only {plural(conflicts.length, "conflict")}: the newest, and older ones that block.{" "}
          <a href={href("conflicts")}>See them all</a>
        </Quiet>
      )}
    </>
  );
}

function FirstCauses({ of, query, showsRepo }: { of: Conflict[]; query: Route["query"]; showsRepo: boolean }) {
  const causes = byCause(of);
  const rest = causes.slice(SHOWN).flat().length;
  return (
    <>
      <ConflictTable causes={causes.slice(0, SHOWN)} showsRepo={showsRepo} />
      {rest > 0 && (
        <p>
          <a href={href("conflicts", query)}>See the other {rest.toLocaleString("en")}</a>
        </p>
      )}
    </>
  );
}

export function NeedsAPerson({ open, showsRepo }: ListProps) {
  const urgent = open.conflicts
    .filter(({ blocking }) => blocking)
    .sort((a, b) => b.blocked_wp_ids.length - a.blocked_wp_ids.length);
  return (
    <Section title="Needs a person now">
      {urgent.length > 0 ? (
        <FirstCauses of={urgent} query={{ blocking: "true" }} showsRepo={showsRepo} />
      ) : (
        <Quiet>Nothing. No open conflict blocks work.</Quiet>
      )}
    </Section>
  );
}

export function OtherConflicts({ open, showsRepo }: ListProps) {
  const others = open.conflicts
    .filter(({ blocking }) => !blocking)
    .sort((a, b) => Number(b.severity === "high") - Number(a.severity === "high"));
  if (others.length === 0) return null;
  return (
    <Section title="Other open conflicts">
      <FirstCauses of={others} query={{ blocking: "false" }} showsRepo={showsRepo} />
    </Section>
  );
}

export function BlockedTasks({ open: { blocks, byId, hasMoreBlocks }, showsRepo }: ListProps) {
  return (
    <Section title="Blocked tasks">
      {blocks.size === 0 ? (
        <Quiet>No task is blocked.</Quiet>
      ) : (
        <Some items={[...blocks]} most={BLOCKED_SHOWN}>
          {(shown) => (
            <Table
              headings={["Task", "Why"]}
              items={shown}
              keyOf={([key]) => key}
              cells={([, held]) => [
                <>
                  <TaskLink repo={showsRepo ? held[0].repo : undefined} id={held[0].wp_id} />
                  {showsRepo && <div class="quiet">in {held[0].repo}</div>}
                </>,
                <BlockReasons key="why" blocks={held} conflicts={byId} />,
              ]}
            />
          )}
        </Some>
      )}
      {hasMoreBlocks && (
        <Quiet>
          There are more blocks than these. <a href={href("tasks", { blocked: "true" })}>See the task board</a>
        </Quiet>
      )}
    </Section>
  );
}

export function ContestedFiles({ open, showsRepo }: ListProps) {
  const counts = new Map<string, { repo: string; file: string; count: number }>();
  for (const { repo, files } of open.conflicts) {
    for (const file of files) {
      const key = keyInRepo(repo, file);
      counts.set(key, { repo, file, count: (counts.get(key)?.count ?? 0) + 1 });
    }
  }
  const ranked = [...counts.values()].sort((a, b) => b.count - a.count);
  return (
    <Section title="Most fought-over files">
      <Some items={ranked} most={SHOWN}>
        {(shown) => (
          <Table
            headings={["File", "Conflicts"]}
            items={shown}
            keyOf={({ repo, file }) => keyInRepo(repo, file)}
            cells={({ repo, file, count }) => [
              <>
                <a class="path" href={href("conflicts", { file, ...(showsRepo && { repo }) })}>
                  {file}
                </a>
                {showsRepo && <span class="quiet"> in {repo}</span>}
              </>,
              <span key="count" class="bar">
                <progress value={count} max={ranked[0]?.count} aria-hidden="true" />
                {count}
              </span>,
            ]}
          />
        )}
      </Some>
    </Section>
  );
}
