import type { ComponentChildren } from "preact";
import type { Finding } from "../../model/finding.js";
import type { Matrix, Train } from "../../model/fleet.js";
import { LIMITS } from "../../model/limits.js";
import { plainly } from "../api.js";
import { Loaded, Quiet, SeverityBadge, Some, Uncommitted } from "../parts.js";
import { EvidenceView } from "./evidence.js";
import type { FleetComparison } from "./fleet-answers.js";

export function Names({ names, most = 5 }: { names: string[]; most?: number }) {
  return (
    <Some items={names} most={most}>
      {(shown) => shown.join(", ")}
    </Some>
  );
}

export function FindingDetail({ finding }: { finding: Finding }) {
  return (
    <div>
      <p>
        <SeverityBadge severity={finding.severity} />
        <Uncommitted of={finding} /> {finding.description}
      </p>
      <EvidenceView finding={finding} />
      {finding.evidence.length >= LIMITS.evidencePerFinding && (
        <p class="caution">
          The service gives at most {LIMITS.evidencePerFinding} quotations for one finding, so there may be more places.
        </p>
      )}
    </div>
  );
}

export function FindingList({ findings }: { findings: Finding[] }) {
  return (
    <Some items={findings} most={10}>
      {(shown) =>
        shown.map((finding) => <FindingDetail key={`${finding.refs} ${finding.description}`} finding={finding} />)
      }
    </Some>
  );
}

/** Why an answer does not stand for all that was asked. Only one with no such reason may be green. */
export function shortfallsOf({
  error,
  warnings,
  coverage,
  unchecked,
}: Pick<Train, "warnings" | "coverage"> & Partial<Pick<Train, "error" | "unchecked">>): string[] {
  const codes = new Set(["no_match", "branch_not_found", ...coverage.gaps.map(({ code }) => code)]);
  const told = warnings.filter(({ code }) => codes.has(code));
  const untold = coverage.gaps.filter(({ code }) => !told.some((warning) => warning.code === code));
  const unnamed = unchecked?.filter((ref) => !told.some(({ message }) => message.includes(ref))) ?? [];
  const reasons = [
    ...(error ? [error] : []),
    ...told.map(({ message }) => message),
    ...untold.map(({ ref, code }) => `${ref || "part of the work"}: ${code.replaceAll("_", " ")}`),
    ...unnamed.map((ref) => `${ref} could not be inspected`),
  ];
  return [...new Set(reasons)];
}

export function NotChecked({ reasons }: { reasons: string[] }) {
  if (reasons.length === 0) return null;
  return (
    <div class="caution">
      <strong>Not everything was checked</strong>
      <Some items={reasons} most={3}>
        {(shown) => (
          <ul>
            {shown.map((reason) => (
              <li key={reason}>{reason}</li>
            ))}
          </ul>
        )}
      </Some>
    </div>
  );
}

/** A comparison, with whether it still holds. */
export function Compared<Answer extends Matrix | Train>({
  of,
  children,
}: {
  of: FleetComparison<Answer>;
  children(answer: Answer): ComponentChildren;
}) {
  const { data, error, moved, doubt, isLoading } = of;
  if (!data && !error) return <Quiet>Comparing…</Quiet>;
  const isOutdated = moved.length > 0 || Boolean(doubt || error);
  return (
    <div class={isOutdated ? "compared outdated" : "compared"} aria-busy={isLoading}>
      <span class="quiet comparing" hidden={!isLoading}>
        Comparing…
      </span>
      {moved.length > 0 && (
        <p class="caution" role="status">
          <strong>Out of date:</strong> <Names names={moved} most={3} /> changed since. It is compared again by itself,
          or at once with “Compare again”.
        </p>
      )}
      {doubt ? <p class="caution">This may be out of date, as the refs cannot be read. {plainly(doubt)}</p> : null}
      <Loaded of={of}>{children}</Loaded>
    </div>
  );
}
