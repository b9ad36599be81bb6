import { useMemo } from "preact/hooks";
import type { Live } from "../live.js";
import { Loaded, plural, Quiet, Section } from "../parts.js";
import type { ViewProps } from "../route.js";
import { HowToBegin } from "./home-begin.js";
import { BlockedTasks, ContestedFiles, NeedsAPerson, OtherConflicts, Tiles } from "./home-lists.js";
import { type ListedWork, type OpenConflicts, useOpenConflicts, useWork, useWorkResults } from "./work-data.js";
import { Gaps, repoGaps, WHAT_WORK_IS, WorkTable } from "./work-table.js";
import { failsNow, type WorkResults } from "./work-verification.js";

const WORK_SHOWN = 25;

function gapsOf({ repos, items }: ListedWork, showsRepo: boolean): string[] {
  const unread = items.flatMap(({ repo, ref, warnings }) =>
    warnings.map(({ message }) => `${ref}${showsRepo ? ` in ${repo}` : ""}: ${message}`),
  );
  return [...new Set([...repoGaps(repos), ...unread])];
}

interface NothingOpenProps {
  work: Live<ListedWork>;
  results: Live<WorkResults>;
  isCurrent: boolean;
}

/** Green only when there is work, all of it was read just now, and none is known to fail its verifiers. */
function NothingOpen({ work: { data, error }, results, isCurrent }: NothingOpenProps) {
  const unsure = (why: string) => <p class="unsure">No open conflicts{why}</p>;
  if (error || results.error || !isCurrent) return unsure(" are known, but this page is out of date.");
  const verified = results.data;
  if (!data || !verified) return unsure(" are stored. Reading the work in flight…");
  if (data.more || gapsOf(data, false).length > 0) return unsure(" in what could be inspected.");
  if (data.items.length === 0) return unsure(", but no work is being watched.");
  if (data.items.some(({ conflict_ids }) => conflict_ids.length > 0)) return unsure(" a moment ago. Reading again…");
  if (data.items.some(({ compared }) => !compared)) return unsure(" so far. Some work has not been compared yet.");
  const failing = data.items.filter((item) => failsNow(item, verified)).length;
  if (failing > 0) return unsure(`, but ${plural(failing, "piece")} of work failed verification.`);
  const gitOnly = data.repos.filter(({ logical }) => logical === "off").map(({ name }) => name);
  return (
    <p class="calm">
      ✓ No open conflicts in {plural(data.items.length, "piece")} of work, and nothing is blocked.
      {gitOnly.length > 0 && ` Names are not compared in ${gitOnly.join(", ")}.`}
    </p>
  );
}

function listsOf(open: OpenConflicts | undefined, showsRepo: boolean) {
  if (!open) return {};
  const props = { open, showsRepo };
  if (open.conflicts.length === 0) return { below: <BlockedTasks {...props} /> };
  return {
    above: (
      <>
        <Tiles open={open} />
        <NeedsAPerson {...props} />
      </>
    ),
    below: (
      <>
        <OtherConflicts {...props} />
        <div class="columns">
          <BlockedTasks {...props} />
          <ContestedFiles {...props} />
        </div>
      </>
    ),
  };
}

export function HomeView({ query: { repo }, repos }: ViewProps) {
  const open = useOpenConflicts(repo);
  const work = useWork({ repo });
  const results = useWorkResults(repo);
  const showsRepo = repos.length > 1;
  // Work is polled, and thousands of conflicts need not be sorted and drawn again each time.
  const { above, below } = useMemo(() => listsOf(open.data, showsRepo), [open.data, showsRepo]);
  const count = work.data?.items.length;
  return (
    <>
      <h1>Overview</h1>
      <Gaps gaps={work.data ? gapsOf(work.data, showsRepo) : []} />
      <Loaded of={open}>
        {() => (
          <>
            {above ?? <NothingOpen work={work} results={results} isCurrent={!open.error} />}
            <Section title={`Work in flight${count ? ` (${count})` : ""}`}>
              <Loaded of={work}>
                {(listed) =>
                  listed.items.length === 0 ? (
                    <Quiet>None is known. {WHAT_WORK_IS}</Quiet>
                  ) : (
                    <WorkTable
                      work={listed}
                      open={open.data}
                      results={results}
                      showsRepo={showsRepo}
                      most={WORK_SHOWN}
                    />
                  )
                }
              </Loaded>
            </Section>
            {below}
            {!above && work.data?.items.every(({ task_ids }) => task_ids.length === 0) && <HowToBegin />}
          </>
        )}
      </Loaded>
    </>
  );
}
