import type { ConflictPage } from "../../model/conflict.js";
import { get } from "../api.js";
import { byCause, ConflictTable } from "../conflict-table.js";
import { useLive } from "../live.js";
import { ChoiceField, Filters, Loaded, Pager, plural, Quiet, TextField } from "../parts.js";
import type { ViewProps } from "../route.js";

const PAGE_SIZE = 50;

const CHOICES = {
  Status: { "": "Open", resolved: "Resolved", cleared: "Cleared", all: "All" },
  Severity: { "": "Any", high: "High", medium: "Medium" },
  Blocking: { "": "Either", true: "Yes", false: "No" },
  Type: { "": "Any", claim: "Claim", file: "File", logical: "Logical" },
};

function countOf({ items, total = items.length }: ConflictPage, causes: number): string {
  const shown = total > items.length ? `${items.length} of ${plural(total, "conflict")}` : plural(total, "conflict");
  return causes < items.length ? `${shown}, with ${plural(causes, "cause")}` : shown;
}

export function ConflictsView({ query, repos }: ViewProps) {
  const { repo, status, severity, blocking, type, source, agent, cause_id, since, until, after } = query;
  const exact = { repo, status, severity, blocking, type, source, agent, cause_id, since, until, after };
  const asked = { ...exact, task: query.task_id?.trim(), path: query.file, count: "true", limit: PAGE_SIZE };
  const live = useLive(`conflicts ${JSON.stringify(asked)}`, () => get<ConflictPage>("conflicts", asked));
  return (
    <>
      <h1>Conflicts</h1>
      <Filters path="conflicts">
        {Object.entries(CHOICES).map(([label, choices]) => (
          <ChoiceField key={label} label={label} name={label.toLowerCase()} query={query} choices={choices} />
        ))}
        <TextField label="Task" name="task_id" query={query} />
        <TextField label="Agent" name="agent" query={query} />
        <TextField label="File" name="file" query={query} />
      </Filters>
      <Loaded of={live}>
        {(page) => {
          const causes = byCause(page.items);
          return (
            <>
              {causes.length > 0 ? (
                <>
                  <p class="count">{countOf(page, causes.length)}</p>
                  <ConflictTable causes={causes} showsRepo={repos.length > 1 && !repo} />
                </>
              ) : (
                <Quiet>{after ? "No older conflict matches." : "No conflict matches."}</Quiet>
              )}
              <Pager path="conflicts" query={query} next={page.next} things="conflicts" />
            </>
          );
        }}
      </Loaded>
    </>
  );
}
