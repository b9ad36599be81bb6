import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Severity } from "../../model/finding.js";
import type { Matrix } from "../../model/fleet.js";
import { MARKS, plural, Quiet, SeverityBadge } from "../parts.js";
import { FindingDetail } from "./fleet-parts.js";
import { clustered, entriesOf, labelsOf, SEVERITIES, severityOf } from "./heat-map-layout.js";

const MAX_SHOWN = 400;

/** All that the grid draws. A cell is its row, its column and its severity. */
interface Drawing {
  base: string;
  refs: string[];
  cells: [number, number, Severity][];
}

function drawingOf(matrix: Matrix, showsAll: boolean, most: number) {
  const entries = entriesOf(matrix);
  const wanted = [...new Set([...clustered(entries), ...(showsAll ? matrix.refs : [])])];
  const refs = wanted.slice(0, most);
  const place = new Map(refs.map((ref, index) => [ref, index]));
  const cells: Drawing["cells"] = [];
  for (const entry of entries) {
    const [a, b, severity] = [place.get(entry.ref_a), place.get(entry.ref_b), severityOf(entry)];
    if (a === undefined || b === undefined) continue;
    cells.push([a, b, severity]);
    if (a !== b) cells.push([b, a, severity]);
  }
  cells.sort((x, y) => x[0] - y[0] || x[1] - y[1]);
  const drawing: Drawing = { base: matrix.base_ref, refs, cells };
  return { entries, wanted, drawing, signature: JSON.stringify(drawing) };
}

const at = (row: number, column: number) => ({ gridArea: `${row + 2} / ${column + 2}` });

function moveFocus(event: KeyboardEvent): void {
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (!step) return;
  const from = event.target as HTMLElement;
  const byRow = event.key === "ArrowDown" || event.key === "ArrowUp";
  const after = (cell: HTMLElement) =>
    (step > 0 ? cell.nextElementSibling : cell.previousElementSibling) as HTMLElement | null;
  let next = after(from);
  while (byRow && next?.style.gridRowStart === from.style.gridRowStart) next = after(next);
  if (!next?.matches(".cell")) return;
  event.preventDefault();
  from.tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
}

/** Only cells with findings exist, so size costs little. */
function Marks({ drawing: { base, refs, cells }, onChoose }: { drawing: Drawing; onChoose(pair: string[]): void }) {
  const labels = labelsOf(refs);
  return (
    <>
      {refs.flatMap((ref, index) => [
        <span key={`row ${ref}`} class="row" title={ref} style={at(index, -1)}>
          {labels[index]}
        </span>,
        <span key={`column ${ref}`} class="column" title={ref} style={at(-1, index)}>
          {labels[index]}
        </span>,
      ])}
      {cells.map(([row, column, severity]) => {
        const pair = [refs[row] ?? "", refs[column] ?? ""];
        const label = `${pair[0]} and ${row === column ? base : pair[1]}: ${severity}`;
        return (
          <button
            key={pair.join(" ")}
            type="button"
            class={`cell ${severity}`}
            style={at(row, column)}
            title={label}
            aria-label={label}
            tabIndex={-1}
            onClick={() => onChoose(pair)}
            onKeyDown={moveFocus}
          >
            {row === column ? "B" : MARKS[severity]}
          </button>
        );
      })}
    </>
  );
}

export function HeatMap({ matrix, showsAll }: { matrix: Matrix; showsAll: boolean }) {
  const [most, setMost] = useState(MAX_SHOWN);
  const [chosen, choose] = useState<string[]>();
  const [grid, details] = [useRef<HTMLFieldSetElement>(null), useRef<HTMLDivElement>(null)];
  const { entries, wanted, drawing, signature } = useMemo(
    () => drawingOf(matrix, showsAll, most),
    [matrix, showsAll, most],
  );
  // Thousands of cells are left alone while they look the same.
  const marks = useMemo(() => <Marks drawing={drawing} onChoose={choose} />, [signature]);
  useLayoutEffect(() => {
    if (!grid.current?.querySelector(".cell[tabindex='0']"))
      grid.current?.querySelector(".cell")?.setAttribute("tabindex", "0");
  });
  useLayoutEffect(() => {
    if (chosen) details.current?.firstElementChild?.scrollIntoView({ block: "nearest" });
  }, [chosen, details]);

  const { refs } = drawing;
  const [a = "", b = ""] = chosen ?? [];
  const entry = entries.find(({ ref_a, ref_b }) => (ref_a === a && ref_b === b) || (ref_a === b && ref_b === a));
  const [row, column] = [refs.indexOf(a), refs.indexOf(b)];
  const calm = matrix.refs.length - wanted.length;
  return (
    <>
      <p class="legend">
        {SEVERITIES.map((severity) => (
          <SeverityBadge key={severity} severity={severity} />
        ))}
        <span class="badge">B conflicts with the base</span>
        {calm > 0 && <span class="quiet">{plural(calm, "ref")} with no findings not shown.</span>}
        {wanted.length > refs.length && (
          <button type="button" class="link" onClick={() => setMost(Number.POSITIVE_INFINITY)}>
            Draw {plural(wanted.length - refs.length, "more ref")}
          </button>
        )}
      </p>
      <div class={refs.length > 12 ? "map" : "map small"}>
        <div class="heat-frame">
          <fieldset ref={grid} class="heat" aria-label="Pairs with findings" style={{ "--count": String(refs.length) }}>
            <span class="corner" />
            <span class="paper" />
            {marks}
            {entry && row >= 0 && column >= 0 && <span class="chosen" style={at(row, column)} />}
          </fieldset>
        </div>
        <div ref={details} class="pair" aria-live="polite">
          {!chosen && <Quiet>Choose a cell to see its findings. The arrow keys move between cells.</Quiet>}
          {chosen && (
            <h3>
              {a} and {a === b ? matrix.base_ref : b}
            </h3>
          )}
          {chosen && !entry && <Quiet>The latest comparison lists nothing for this pair.</Quiet>}
          {entry?.findings.map((finding) => (
            <FindingDetail key={`${finding.refs} ${finding.description}`} finding={finding} />
          ))}
        </div>
      </div>
    </>
  );
}
