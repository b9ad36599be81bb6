import { ChoiceField, Filters, Loaded, Problem, plural, Quiet, Section, TextField } from "../parts.js";
import type { ViewProps } from "../route.js";
import { useOpenConflicts, useWork, useWorkResults } from "./work-data.js";
import { Gaps, repoGaps, WHAT_WORK_IS, WorkTable } from "./work-table.js";

const STATES = { "": "In flight", idle: "Idle", landed: "Landed", gone: "Gone", all: "All" };

export function WorkView({ query, repos }: ViewProps) {
  const work = useWork(query);
  const open = useOpenConflicts(query.repo);
  const results = useWorkResults(query.repo);
  return (
    <>
      <h1>Work</h1>
      <Filters path="work">
        <ChoiceField label="State" name="state" query={query} choices={STATES} />
        <TextField label="Task" name="task_id" query={query} />
        <TextField label="Agent" name="agent" query={query} />
      </Filters>
      {!work.error && <Problem error={open.error} />}
      <Loaded of={work}>
        {(listed) => (
          <>
            <Gaps gaps={repoGaps(listed.repos)} />
            {listed.items.length === 0 ? (
              <Quiet>No work matches. {WHAT_WORK_IS}</Quiet>
            ) : (
              <Section title={`${plural(listed.items.length, "piece")} of work`}>
                <WorkTable work={listed} open={open.data} results={results} showsRepo={repos.length > 1} most={100} />
                {open.data?.hasMoreBlocks && (
                  <Quiet>Some blocks are not shown here. The task board has them all.</Quiet>
                )}
              </Section>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
