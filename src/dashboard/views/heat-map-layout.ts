import type { Severity } from "../../model/finding.js";
import type { Matrix } from "../../model/fleet.js";

export type HeatEntry = Matrix["pairs"][number];

export const SEVERITIES: Severity[] = ["high", "medium", "low"];
const LABEL_LENGTH = 22;

/** A ref's conflict with the base is its pair with itself. */
export function entriesOf({ pairs, base_conflicts }: Matrix): HeatEntry[] {
  return [...pairs, ...base_conflicts.map(({ ref, ...rest }) => ({ ref_a: ref, ref_b: ref, ...rest }))];
}

export function severityOf({ findings }: HeatEntry): Severity {
  return SEVERITIES.find((level) => findings.some(({ severity }) => severity === level)) ?? "low";
}

/** Refs that collide with each other stand together, the busiest group first. */
export function clustered(entries: HeatEntry[]): string[] {
  const neighbours = new Map<string, string[]>();
  const link = (from: string, to: string) => neighbours.get(from)?.push(to) ?? neighbours.set(from, [to]);
  for (const { ref_a, ref_b } of entries) {
    link(ref_a, ref_b);
    link(ref_b, ref_a);
  }
  const ordered = new Set<string>();
  for (const [start] of [...neighbours].sort((a, b) => b[1].length - a[1].length)) {
    const group = new Set(ordered.has(start) ? [] : [start]);
    for (const ref of group) for (const next of neighbours.get(ref) ?? []) group.add(next);
    for (const ref of group) ordered.add(ref);
  }
  return [...ordered];
}

function sharedStart(names: string[]): string {
  return names.reduce((shared, name) => {
    let length = 0;
    while (length < shared.length && shared[length] === name[length]) length++;
    return shared.slice(0, length);
  }, names[0] ?? "");
}

function clipped(name: string): string {
  const half = LABEL_LENGTH / 2;
  return name.length > LABEL_LENGTH ? `${name.slice(0, half - 1)}…${name.slice(-half)}` : name;
}

/** Short names, no two alike. The folders that all share go first, and then the middle. */
export function labelsOf(refs: string[]): string[] {
  const folders = sharedStart(refs).lastIndexOf("/") + 1;
  const short = refs.map((ref) => clipped(ref.slice(folders)));
  const labels = refs.map((ref, index) => {
    const alike = refs.filter((_, other) => short[other] === short[index]);
    if (alike.length === 1) return short[index] as string;
    return clipped(`…${ref.slice(Math.max(sharedStart(alike).length - 5, 0))}`);
  });
  return labels.map((label, index) => (labels.indexOf(label) === index ? label : `${label} (${index + 1})`));
}
