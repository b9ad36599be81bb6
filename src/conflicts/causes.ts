import { digestOf } from "../base/canonical.js";
import { compareText } from "../base/collections.js";
import type { Sighting } from "../model/conflict.js";
import { LIMITS } from "../model/limits.js";
import type { StoredConflict } from "../store/conflict-row.js";
import { ownCause } from "../store/conflict-row.js";
import type { ConflictTable } from "../store/conflicts.js";
import { isAgainstBase } from "./identity.js";

const FILES_ANCHORED = 10;
const QUOTES_PER_FILE = 4;
/** Those that share an anchor mostly share a cause already, so a few of them stand for the rest. */
const MATCHES_PER_ANCHOR = 4;

/**
 * What ties a conflict to others with its cause, by file: each side's clashing text, and for work that is behind the
 * base, the file in which it is. `sought` gives the anchors to look for, and otherwise those to be found by.
 */
function anchorsOf(repo: string, { finding, subject }: Sighting, sought: boolean): string[][] {
  const { rule, symbol, severity, files, evidence } = finding;
  const anchor = (...parts: string[]) => digestOf([repo, rule, symbol, ...parts]).slice(0, 20);
  const withBase = isAgainstBase(subject);
  // Work that is behind the base clashes in that file with whatever lands after it, and such a clash is medium.
  const behind =
    rule !== "merge_conflict" ? [] : withBase ? [subject.sides[1]] : severity === "medium" ? subject.sides : [];
  return files.slice(0, FILES_ANCHORED).map((file) => {
    const quotes = evidence.filter(({ path }) => path === file).slice(0, QUOTES_PER_FILE);
    // A remark such as "(deleted this file)" says the same of any side.
    const texts = quotes.map(({ ref, text }) => anchor(file, text, text.startsWith("(") ? ref : ""));
    return [...texts, ...behind.map(({ ref }) => anchor(file, ref, withBase === sought ? "after" : "behind"))];
  });
}

/** A logical break has one cause wherever it shows. A merge conflict must have it in every file, so that deciding once hides nothing. */
function shareCause(sighting: Sighting, sought: string[][], other: StoredConflict): boolean {
  const shared = sought.filter((anchors) => anchors.some((anchor) => other.life?.anchors?.includes(anchor))).length;
  if (sighting.finding.type === "logical") return shared > 0;
  const isCovered = ({ finding }: Sighting) => shared === finding.files.length;
  if (isCovered(sighting) && isCovered(other)) return true;
  return (isCovered(sighting) && isAgainstBase(other.subject)) || (isCovered(other) && isAgainstBase(sighting.subject));
}

/** Gives a conflict, which is about to be stored, the cause of the open ones that share it. Causes that it links become one. */
export function withCause(table: ConflictTable, conflict: StoredConflict): StoredConflict {
  const { repo, conflict_id, finding, life = {} } = conflict;
  if (finding.type === "claim") return conflict;
  const sought = anchorsOf(repo, conflict, true);
  const near = table.anchoredAt([...new Set(sought.flat())], MATCHES_PER_ANCHOR);
  const kin = near.filter((other) => other.conflict_id !== conflict_id && shareCause(conflict, sought, other));
  const causeOf = (stored: StoredConflict) => stored.life?.cause ?? ownCause(stored.conflict_id);
  const [joined, ...linked] = new Set(kin.sort((a, b) => compareText(a.first_seen, b.first_seen)).map(causeOf));
  const holders = (cause_id: string, limit: number) =>
    table
      .find({ repo, status: "open", cause_id }, undefined, limit)
      .filter((other) => other.conflict_id !== conflict_id);
  for (const other of linked.flatMap((cause) => holders(cause, LIMITS.matrixPairs)))
    table.put({ ...other, life: { ...other.life, cause: joined } });
  // One that no longer shares its cause leaves that id to the others.
  const hasLeft = joined === undefined && holders(causeOf(conflict), 2).length > 0;
  const cause = joined ?? (hasLeft ? `cs-${digestOf([conflict_id, life.revision]).slice(0, 20)}` : life.cause);
  return { ...conflict, life: { ...life, cause, anchors: anchorsOf(repo, conflict, false).flat() } };
}
