import { canonicalJson, sha256 } from "../base/canonical.js";
import type { HistoryEvent } from "../model/event.js";

export interface ChainLink {
  seq: number;
  hash: string;
}

/** What the first event follows. */
export const GENESIS: ChainLink = { seq: 0, hash: "0".repeat(64) };

/** Auditors recompute this from docs/history.md, so it can never change. */
export function hashEvent(previousHash: string, fields: Omit<HistoryEvent, "hash">): string {
  return sha256(previousHash + canonicalJson(fields));
}
