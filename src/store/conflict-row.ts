import type { Conflict, ConflictSource, ConflictStatus, Resolution, Sighting } from "../model/conflict.js";
import { everySide } from "../model/conflict.js";
import { decodeText, encodeText } from "./text.js";

export interface Life {
  /** A scan has seen it since it last opened. */
  scanned?: boolean;
  /** The service keeps it up to date as its sides move, in both landing orders. */
  watched?: boolean;
  absent?: boolean;
  absentReason?: string;
  /** 1 when absent. */
  revision?: number;
  /** Its own when absent. */
  cause?: string;
  /** What another conflict with the same cause would share with it. */
  anchors?: string[];
  /** It cleared because a side had gone, and reopens if that side comes back. */
  sideGone?: boolean;
  resolved?: { resolution: Resolution; note: string; actor: string; at: string };
}

/** A conflict as it is kept: its latest sighting, and its life so far. */
export interface StoredConflict extends Sighting {
  conflict_id: string;
  repo: string;
  source: ConflictSource;
  status: ConflictStatus;
  blocking: boolean;
  first_seen: string;
  last_seen: string;
  life?: Life;
}

export type ConflictRow = Omit<StoredConflict, "blocking" | "finding" | "subject" | "life"> & {
  life: string;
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
    life: JSON.stringify(conflict.life ?? {}),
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
    life: JSON.parse(row.life),
    finding: JSON.parse(row.finding),
    subject: JSON.parse(row.subject),
  };
}

export function ownCause(conflictId: string): string {
  return `cs-${conflictId.slice(3)}`;
}

/** The conflict as clients see it. */
export function toConflict({ conflict_id, repo, finding, subject, life = {}, ...state }: StoredConflict): Conflict {
  const { resolved } = life;
  const ofSides = (key: "task_id" | "agent") => everySide(subject).flatMap((side) => side[key] || []);
  return {
    conflict_id,
    repo,
    ...finding,
    actions: finding.actions ?? [],
    task_ids: [...new Set([...finding.task_ids, ...ofSides("task_id")])],
    source: state.source,
    status: state.status,
    cause_id: life.cause ?? ownCause(conflict_id),
    revision: life.revision ?? 1,
    uncommitted: finding.uncommitted ?? false,
    blocking: state.blocking,
    agents: [...new Set(ofSides("agent"))],
    sides: everySide(subject).map(({ ref, sha, task_id, agent }) => ({
      ref,
      ...(sha && { commit: sha }),
      ...(task_id && { task_id }),
      ...(agent && { agent }),
    })),
    blocked_wp_ids: [],
    first_seen: state.first_seen,
    last_seen: state.last_seen,
    still_present: !life.absent,
    ...(life.absentReason && { absent_reason: life.absentReason }),
    ...(resolved && {
      resolution: resolved.resolution,
      resolution_note: resolved.note,
      resolved_by: resolved.actor,
      resolved_at: resolved.at,
    }),
  };
}
