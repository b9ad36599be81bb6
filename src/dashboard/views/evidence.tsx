import type { ConflictSide } from "../../model/conflict.js";
import type { Evidence, Finding } from "../../model/finding.js";
import { plural } from "../parts.js";

const sideOf = ({ ref, sha }: Evidence) => `${ref} ${sha}`;

/** Rows of cells of quotations, with one column for each side. */
function rowsOf({ type, evidence }: Finding): Evidence[][][] {
  if (type === "logical") {
    return [[...new Set(evidence.map(sideOf))].map((side) => evidence.filter((each) => sideOf(each) === side))];
  }
  // Other rules quote in pairs, which stand side by side so that the eye can compare them.
  return evidence.flatMap((_, index) =>
    index % 2 === 0 ? [evidence.slice(index, index + 2).map((one) => [one])] : [],
  );
}

const placeOf = ({ path, line }: Evidence) => (line > 0 ? `${path}:${line}` : path || "the verifier's output");

/** Two sides on one branch differ only in their commits. */
function authorOf({ ref, sha }: Evidence, sides: ConflictSide[]): string {
  const named = sides.filter((side) => side.ref === ref || `task:${side.task_id}` === ref);
  const atCommit = (named.length > 0 ? named : sides).filter(({ commit }) => commit === sha);
  const [side, rival] = named.length === 1 ? named : atCommit;
  if (!side || rival) return "";
  return [side.task_id && `Task ${side.task_id}`, side.agent && `by ${side.agent}`].filter(Boolean).join(" ");
}

function Quotation({ quoted, author }: { quoted: Evidence; author: string }) {
  const { ref, sha, line, text } = quoted;
  const lines = text.split("\n").map((row, index) => ({ row, number: line + index }));
  return (
    <figure>
      <figcaption>
        {author && <div class="author">{author}</div>}
        <strong>{ref}</strong>
        {sha && <span class="quiet"> {sha.slice(0, 8)}</span>}
        <div class="path">{placeOf(quoted)}</div>
      </figcaption>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: long lines scroll, also by keyboard */}
      <pre tabIndex={0} class={line > 0 ? "" : "remark"}>
        {line > 0
          ? lines.map(({ row, number }) => <span key={number} class="line" data-number={number}>{`${row}\n`}</span>)
          : text}
      </pre>
    </figure>
  );
}

/** Every quotation of a finding, and the names of the files that it has none for. */
export function EvidenceView({ finding, sides = [] }: { finding: Finding; sides?: ConflictSide[] }) {
  const quotedPaths = new Set(finding.evidence.map(({ path }) => path));
  const unquoted = finding.files.filter((path) => !quotedPaths.has(path));
  return (
    <>
      {rowsOf(finding).map((row, place) => (
        <div key={place} class="sides">
          {row.map((cell, column) => (
            <div key={column}>
              {cell.map((quoted, index) => (
                <Quotation key={index} quoted={quoted} author={authorOf(quoted, sides)} />
              ))}
            </div>
          ))}
        </div>
      ))}
      {unquoted.length > 0 && (
        <p class="unquoted">
          No lines are quoted for {plural(unquoted.length, "file")}: <span class="path">{unquoted.join(", ")}</span>
        </p>
      )}
    </>
  );
}
