import { useState } from "preact/hooks";
import type { Finding } from "../../model/finding.js";
import type { Train } from "../../model/fleet.js";
import { CoverageNote, MARKS, plural, Quiet, Some, Warnings } from "../parts.js";
import { href, type Route } from "../route.js";
import { FindingList, Names, NotChecked, shortfallsOf } from "./fleet-parts.js";

function Ejection({ of: { ref, reason, conflicted_files, findings } }: { of: Train["ejected"][number] }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <li>
      <strong>{ref}</strong>: {reason}
      <div class="quiet path">
        <Names names={conflicted_files} />
      </div>
      {findings.length > 0 && (
        <details onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary>{plural(findings.length, "finding")}</summary>
          {isOpen && <FindingList findings={findings} />}
        </details>
      )}
    </li>
  );
}

function Order({ refs, faults }: { refs: string[]; faults: Finding[] }) {
  const worstOf = (ref: string) => faults.find((finding) => finding.refs.includes(ref))?.severity;
  return (
    <Some items={refs} most={15}>
      {(shown) => (
        <ol class="train">
          {shown.map((ref) => {
            const severity = worstOf(ref);
            return (
              <li key={ref}>
                {ref} {severity && <span class={`badge ${severity}`}>{MARKS[severity]} has a finding</span>}
              </li>
            );
          })}
        </ol>
      )}
    </Some>
  );
}

export function TrainAnswer({ train, query }: { train: Train; query: Route["query"] }) {
  const { landable, ejected, landed = [], warnings } = train;
  const shortfalls = shortfallsOf(train);
  const ranked = (severity: string) => train.findings.filter((finding) => finding.severity === severity);
  const faults = [...ranked("high"), ...ranked("medium")];
  const findings = [...faults, ...ranked("low")];
  const early = warnings.filter(({ code }) => code === "dependency_order");
  const isSound = faults.length + early.length + shortfalls.length === 0;
  const isEmpty = landable.length + ejected.length + shortfalls.length === 0;
  if (isEmpty && landed.length === 0) return <Quiet>Nothing to land.</Quiet>;
  return (
    <>
      <NotChecked reasons={shortfalls} />
      {faults.length > 0 && (
        <p class="banner">
          <strong>Do not land this order as it is.</strong> Git merges it, but it has {plural(faults.length, "finding")}{" "}
          that may break the build or that a person must settle.{" "}
          {faults[0]?.severity === "high" && query.logical !== "block" && (
            <a href={href("fleet", { ...query, logical: "block" })}>Eject the refs at fault</a>
          )}
        </p>
      )}
      {early.length > 0 && (
        <p class="caution">
          <strong>Ahead of a dependency:</strong> <Names names={early.map(({ message }) => message)} most={2} />
        </p>
      )}
      {isEmpty && <Quiet>Nothing to land.</Quiet>}
      {landable.length > 0 && (
        <>
          <h3>
            {isSound ? "Landing" : "Merges in git"}, in this order ({landable.length})
          </h3>
          <Order refs={landable} faults={faults} />
        </>
      )}
      {findings.length > 0 && (
        <>
          <h3>Findings in this order ({findings.length})</h3>
          <FindingList findings={findings} />
        </>
      )}
      {ejected.length > 0 && (
        <>
          <h3>Ejected ({ejected.length})</h3>
          <Some items={ejected} most={10}>
            {(shown) => (
              <ul class="rows">
                {shown.map((each) => (
                  <Ejection key={each.ref} of={each} />
                ))}
              </ul>
            )}
          </Some>
        </>
      )}
      {landed.length > 0 && (
        <Quiet>
          Left out, with nothing that {train.base_ref} lacks: <Names names={landed} />
        </Quiet>
      )}
      <Warnings warnings={warnings} />
      <CoverageNote of={shortfalls.length > 0 ? { ...train, outcome: "unknown" } : train} />
    </>
  );
}
