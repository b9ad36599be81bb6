import type { Severity } from "../../model/finding.js";
import type { Matrix } from "../../model/fleet.js";
import { type Child, fill, h } from "../dom.js";
import { MARKS, plural, quiet, severityBadge, uncommittedBadge } from "../parts.js";
import { evidenceView } from "./evidence.js";

type Entry = Matrix["pairs"][number];

const SEVERITIES: Severity[] = ["high", "medium", "low"];
const MAX_SHOWN = 400;

/** A ref's conflict with the base is drawn on the diagonal. Only cells with findings exist, so size costs little. */
export function heatMap(matrix: Matrix, showAll: boolean): Child {
  const stale = matrix.base_conflicts.map(({ ref, ...rest }): Entry => ({ ref_a: ref, ref_b: ref, ...rest }));
  const entries = [...matrix.pairs, ...stale];
  const involved = clustered(entries);
  const refs = [...new Set([...involved, ...(showAll ? matrix.refs : [])])].slice(0, MAX_SHOWN);
  if (refs.length === 0) return h("p", { class: "calm" }, `✓ No findings among ${plural(matrix.refs.length, "ref")}.`);
  const place = new Map(refs.map((ref, index) => [ref, index + 2]));
  const details = h(
    "div",
    { class: "pair", "aria-live": "polite" },
    quiet("Choose a cell to see its findings. The arrow keys move between cells."),
  );
  const at = (element: HTMLElement, row: number, column: number) => {
    element.style.gridArea = `${row} / ${column}`;
    return element;
  };

  const cells = entries
    .filter(({ ref_a, ref_b }) => place.has(ref_a) && place.has(ref_b))
    .flatMap((entry) => {
      const [a, b] = [place.get(entry.ref_a), place.get(entry.ref_b)] as [number, number];
      return (
        a === b
          ? [[a, a]]
          : [
              [a, b],
              [b, a],
            ]
      ).map(([row = 0, column = 0]) => ({ entry, row, column }));
    })
    .sort((x, y) => x.row - y.row || x.column - y.column)
    .map(({ entry, row, column }) => at(cell(entry, matrix.base_ref, details), row, column));
  cells[0]?.setAttribute("tabindex", "0");
  const labels = refs.flatMap((ref, index) => [
    at(h("span", { class: "row", title: ref }, ref), index + 2, 1),
    at(h("span", { class: "column", title: ref }, ref), 1, index + 2),
  ]);
  const grid = h(
    "div",
    {
      class: "heat",
      role: "group",
      "aria-label": "Pairs with findings",
      keydown: (event) => move(event as KeyboardEvent, cells),
    },
    h("span", { class: "corner" }),
    h("span", { class: "paper" }),
    labels,
    cells,
  );
  grid.style.setProperty("--count", String(refs.length));
  const hidden = matrix.refs.length - refs.length;
  return [
    h(
      "p",
      {},
      SEVERITIES.map((severity) => [severityBadge(severity), " "]),
      h("span", { class: "badge" }, "B conflicts with the base"),
      hidden > 0 &&
        h(
          "span",
          { class: "quiet" },
          ` ${plural(hidden, "ref")} ${involved.length > MAX_SHOWN ? "" : "with no findings "}not shown.`,
        ),
    ),
    h("div", { class: "heat-frame" }, grid),
    details,
  ];
}

function cell(entry: Entry, base: string, details: HTMLElement): HTMLElement {
  const { ref_a, ref_b, findings } = entry;
  const severity = SEVERITIES.find((level) => findings.some((finding) => finding.severity === level)) ?? "low";
  const label = `${ref_a} and ${ref_a === ref_b ? base : ref_b}: ${severity}`;
  const click = () => {
    fill(
      details,
      findings.map((finding) => [
        h("p", {}, severityBadge(finding.severity), uncommittedBadge(finding), " ", finding.description),
        evidenceView(finding.evidence.slice(0, 6), finding.type === "logical"),
      ]),
    );
    details.scrollIntoView({ block: "nearest" });
  };
  return h(
    "button",
    { class: `cell ${severity}`, title: label, "aria-label": label, tabindex: "-1", click },
    ref_a === ref_b ? "B" : MARKS[severity],
  );
}

function move(event: KeyboardEvent, cells: HTMLElement[]): void {
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  const from = event.target as HTMLElement;
  const ahead = step === 1 ? cells.slice(cells.indexOf(from) + 1) : cells.slice(0, cells.indexOf(from)).reverse();
  const byRow = event.key === "ArrowDown" || event.key === "ArrowUp";
  const next = step && ahead.find((each) => !byRow || each.style.gridRowStart !== from.style.gridRowStart);
  if (!next) return;
  event.preventDefault();
  from.tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
}

/** Refs that collide with each other stand together, the busiest group first. */
function clustered(entries: Entry[]): string[] {
  const neighbours = new Map<string, string[]>();
  for (const { ref_a, ref_b } of entries) {
    for (const [from, to] of [
      [ref_a, ref_b],
      [ref_b, ref_a],
    ] as const)
      neighbours.get(from)?.push(to) ?? neighbours.set(from, [to]);
  }
  const ordered = new Set<string>();
  for (const [start] of [...neighbours].sort((a, b) => b[1].length - a[1].length)) {
    const group = new Set(ordered.has(start) ? [] : [start]);
    for (const ref of group) for (const next of neighbours.get(ref) ?? []) group.add(next);
    for (const ref of group) ordered.add(ref);
  }
  return [...ordered];
}
