import type { Conflict, ConflictSource, ConflictStatus, Sighting } from "../model/conflict.js";
import { decodeText, encodeText } from "./text.js";

/** A conflict as it is kept: its latest sighting, and its life so far. */
export interface StoredConflict extends Sighting {
  conflict_id: string;
  repo: string;
  source: ConflictSource;
  status: ConflictStatus;
  blocking: boolean;
  first_seen: string;
  last_seen: string;
}

export type ConflictRow = Omit<StoredConflict, "blocking" | "finding" | "subject"> & {
  position: number;
  blocking: number;
  finding: string;
  subject: string;
};

export function toRow(conflict: StoredConflict): Omit<ConflictRow, "position"> {
  return {
    ...conflict,
    repo: encodeText(conflict.repo),
    blocking: Number(conflict.blocking),
    finding: JSON.stringify(conflict.finding),
    subject: JSON.stringify(conflict.subject),
  };
}

export function fromRow(row: ConflictRow): StoredConflict {
  return {
    conflict_id: row.conflict_id,
    repo: decodeText(row.repo),
    source: row.source,
    status: row.status,
    blocking: row.blocking === 1,
    first_seen: row.first_seen,
    last_seen: row.last_seen,
    finding: JSON.parse(row.finding),
    subject: JSON.parse(row.subject),
  };
}

/** The conflict as clients see it. */
export function toConflict({ conflict_id, repo, finding, subject, ...life }: StoredConflict): Conflict {
  const ofSides = (key: "task_id" | "agent") => subject.sides.flatMap((side) => side[key] || []);
  return {
    conflict_id,
    repo,
    ...finding,
    task_ids: [...new Set([...finding.task_ids, ...ofSides("task_id")])],
    source: life.source,
    status: life.status,
    blocking: life.blocking,
    agents: [...new Set(ofSides("agent"))],
    blocked_wp_ids: [],
    first_seen: life.first_seen,
    last_seen: life.last_seen,
  };
}
