import type { Conflict } from "../model/conflict.js";
import { ConflictLink, Folded, SeverityBadge, stateOf, Table, Time, Uncommitted } from "./parts.js";
import { href } from "./route.js";

/** The conflicts of one cause, of which the first stands for the rest. */
export type Cause = [Conflict, ...Conflict[]];

/** Causes keep the order of their first conflicts. Within one, the gravest comes first. */
export function byCause(conflicts: Conflict[]): Cause[] {
  const causes = new Map<string, Cause>();
  for (const conflict of conflicts) {
    const cause = causes.get(conflict.cause_id);
    if (cause) cause.push(conflict);
    else causes.set(conflict.cause_id, [conflict]);
  }
  const weight = ({ blocking, severity }: Conflict) => 2 * Number(blocking) + Number(severity === "high");
  return [...causes.values()].map((cause) => cause.sort((a, b) => weight(b) - weight(a)));
}

export function ConflictList({ conflicts }: { conflicts: Conflict[] }) {
  return (
    <ul>
      {conflicts.map((conflict) => (
        <li key={conflict.conflict_id}>
          <ConflictLink id={conflict.conflict_id}>{conflict.description}</ConflictLink> ({stateOf(conflict)})
          <Uncommitted of={conflict} />
        </li>
      ))}
    </ul>
  );
}

function RestOfCause({ cause: [first, ...rest] }: { cause: Cause }) {
  if (rest.length === 0) return null;
  const together = href(`conflicts/${encodeURIComponent(first.conflict_id)}`, { whole_cause: "true" });
  return (
    <Folded summary={`${rest.length} more with this cause`}>
      {() => (
        <>
          <ConflictList conflicts={rest} />
          {first.status === "open" && <a href={together}>Resolve them together</a>}
        </>
      )}
    </Folded>
  );
}

/** One row for each cause. */
export function ConflictTable({ causes, showsRepo }: { causes: Cause[]; showsRepo: boolean }) {
  function cells(cause: Cause) {
    const [conflict] = cause;
    return [
      <SeverityBadge key="severity" severity={conflict.severity} />,
      <>
        <ConflictLink id={conflict.conflict_id}>{conflict.description}</ConflictLink>
        <div class="quiet">
          {[...(showsRepo ? [conflict.repo] : []), conflict.rule, ...conflict.agents].join(" · ")}
        </div>
        <RestOfCause cause={cause} />
      </>,
      <>
        {stateOf(conflict)}
        <Uncommitted of={conflict} />
      </>,
      <Time key="time" iso={conflict.first_seen} />,
    ];
  }
  return (
    <Table
      headings={["Severity", "Conflict", "State", "First seen"]}
      items={causes}
      keyOf={([{ cause_id }]) => cause_id}
      cells={cells}
    />
  );
}
