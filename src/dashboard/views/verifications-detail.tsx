import type { Finding } from "../../model/finding.js";
import type { CulpritSearch, Verification, VerifyVerdict } from "../../model/verification.js";
import { get } from "../api.js";
import { useLive } from "../live.js";
import {
  ConflictLink,
  CoverageNote,
  FactList,
  Loaded,
  plural,
  Quiet,
  Section,
  SeverityBadge,
  Time,
  Warnings,
} from "../parts.js";
import { href } from "../route.js";
import { ShortList } from "./work-parts.js";
import { ranNothing } from "./work-verification.js";

/** Progress comes with no event. */
export const PROGRESS_POLL_MS = 1500;

export function subjectOf(verification: Verification): string {
  const subject = "topic_ref" in verification ? verification.topic_ref : "Search for culprits";
  return verification.base_ref ? `${subject} on ${verification.base_ref}` : subject;
}

export function OutcomeBadge({ of }: { of: Verification }) {
  if (!of.finished_at) return <span class="badge">{of.status}</span>;
  if (of.outcome === "conflict") return <span class="badge high">✗ fails</span>;
  if (of.outcome === "unknown") return <span class="badge medium">no verdict</span>;
  if (ranNothing(of)) return <span class="badge">nothing ran</span>;
  const isWhole = of.coverage.complete && ("topic_ref" in of || of.unverified.length === 0);
  return isWhole ? <span class="badge passed">✓ passed</span> : <span class="badge medium">passed in part</span>;
}

export function RunCount({ of: { runs, reused, doing, finished_at } }: { of: Verification }) {
  return (
    <>
      {plural(runs, "run")}
      {reused > 0 && `, ${reused} reused`}
      {!finished_at && doing && <div class="quiet">Now: {doing}</div>}
    </>
  );
}

function FindingList({ findings }: { findings: Finding[] }) {
  return (
    <ShortList items={findings} most={10} keyOf={({ symbol, description }) => `${symbol} ${description}`}>
      {({ severity, description, evidence, recommendation }) => (
        <>
          <p class="note">
            <SeverityBadge severity={severity} /> {description}
          </p>
          <ShortList items={evidence} most={4} keyOf={(each) => JSON.stringify(each)}>
            {({ ref, path, line, text }) => (
              <figure>
                <figcaption>
                  {ref} <span class="path">{line > 0 ? `${path}:${line}` : path}</span>
                </figcaption>
                <pre class="wrapped">{text}</pre>
              </figure>
            )}
          </ShortList>
          <Quiet>{recommendation}</Quiet>
        </>
      )}
    </ShortList>
  );
}

function VerdictParts({ of: { findings, test_command, test_returncode, output_tail } }: { of: VerifyVerdict }) {
  return (
    <>
      {findings.length > 0 && (
        <Section title="Failures">
          <FindingList findings={findings} />
        </Section>
      )}
      {(test_command || output_tail) && (
        <Section title="Output">
          {test_command && <pre class="wrapped">{test_command}</pre>}
          <Quiet>
            {test_returncode >= 0 && `It exited with ${test_returncode}. `}Of a long output, only the part around the
            first failure, or else the end, is kept.
          </Quiet>
          <pre class="wrapped">{output_tail || "(no output)"}</pre>
        </Section>
      )}
    </>
  );
}

function SearchParts({ of }: { of: CulpritSearch }) {
  const { culprits, broken_alone, unverified, verified } = of;
  const failing = [
    ...culprits.map(({ refs, findings }) => ({ title: `Fail together: ${refs.join(" + ")}`, findings })),
    ...broken_alone.map(({ ref, findings }) => ({ title: `Fails alone: ${ref}`, findings })),
  ];
  return (
    <>
      {failing.map(({ title, findings }) => (
        <Section key={title} title={title}>
          <FindingList findings={findings} />
        </Section>
      ))}
      {unverified.length > 0 && (
        <Section title={`Not verified (${unverified.length})`}>
          <ShortList items={unverified} most={20} keyOf={({ ref }) => ref}>
            {({ ref, code, message }) => `${ref}: ${message || code.replaceAll("_", " ")}`}
          </ShortList>
        </Section>
      )}
      {verified.length > 0 && (
        <Section title={`${ranNothing(of) ? "No verifier applies" : "Passed"} (${verified.length})`}>
          <ShortList items={verified} most={20}>
            {(ref) => ref}
          </ShortList>
          {verified.length > 1 && (
            <Quiet>
              Refs that conflict with each other in git are never run together, and may still be listed here.{" "}
              <a href={href("fleet", { repo: of.repo })}>See which pairs conflict</a>
            </Quiet>
          )}
        </Section>
      )}
    </>
  );
}

function Summary({ of }: { of: Verification }) {
  const facts = {
    Repository: of.repo,
    Base: of.base_sha && <code>{of.base_sha.slice(0, 10)}</code>,
    Started: (
      <>
        <Time iso={of.created_at} />, {of.origin === "request" ? "on request" : "in the background"}
      </>
    ),
    Finished: of.finished_at && <Time iso={of.finished_at} />,
    Progress: <RunCount of={of} />,
  };
  return (
    <Section
      title={
        <>
          {subjectOf(of)} <OutcomeBadge of={of} />
        </>
      }
    >
      {of.error && <p class="banner note">{of.error}</p>}
      <FactList facts={facts} />
      {/* A clean search may hold refs that conflict in git, so it says only what was compared. */}
      {of.finished_at && <CoverageNote of={"topic_ref" in of ? of : { ...of, outcome: "conflict" }} />}
      <Warnings warnings={of.warnings} />
      <ShortList items={[...new Set(of.conflict_ids)]} most={5}>
        {(id) => <ConflictLink id={id}>Conflict {id}</ConflictLink>}
      </ShortList>
    </Section>
  );
}

export function VerificationDetail({ id }: { id: string }) {
  const live = useLive(`verification ${id}`, () => get<Verification>(`verifications/${id}`), {
    pollMs: PROGRESS_POLL_MS,
  });
  return (
    <>
      <h1>Verification</h1>
      <a href={href("verifications")}>All verifications</a>
      <Loaded of={live}>
        {(verification) => (
          <>
            <Summary of={verification} />
            {"topic_ref" in verification ? <VerdictParts of={verification} /> : <SearchParts of={verification} />}
          </>
        )}
      </Loaded>
    </>
  );
}
