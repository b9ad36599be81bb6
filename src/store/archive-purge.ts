import { setTimeout as sleep } from "node:timers/promises";
import { sha256 } from "../base/canonical.js";
import { slices } from "../base/collections.js";
import { scanLine } from "./archive-records.js";
import type { ScanHorizon } from "./archived-scans.js";
import type { Store } from "./store.js";

/** A running service waits for each deletion, so they are short, with room between them for its own writes. */
const EVENTS_AT_ONCE = 500;
const RECORDS_AT_ONCE = 200;
const PAUSE_MS = 20;

export async function purgeEvents(store: Store): Promise<void> {
  while (store.cuts.purge(EVENTS_AT_ONCE)) await sleep(PAUSE_MS);
}

/** Deletes the check records that any archive holds, but for those that polling has repeated since `askedSince`. */
export async function purgeChecks(store: Store, askedSince: string): Promise<void> {
  for (const { first_check, last_check } of store.cuts.recordFiles()) {
    for (let first = first_check; first <= last_check; await sleep(PAUSE_MS)) {
      const through = store.checks.purge(first, last_check, askedSince, RECORDS_AT_ONCE);
      if (through === undefined) break;
      first = through + 1;
    }
  }
}

/** Deletes the scans that were just written, unless one has changed or is needed again. `written` has their lines' digests. */
export async function purgeScans(store: Store, horizon: ScanHorizon, written: Map<string, string>): Promise<void> {
  for (const scanIds of slices([...written.keys()], RECORDS_AT_ONCE)) {
    store.transaction(() => {
      for (const scanId of store.archivedScans.over(horizon, scanIds)) {
        if (sha256(scanLine(store, scanId)) === written.get(scanId)) store.archivedScans.move(scanId, horizon.seq);
      }
    });
    await sleep(PAUSE_MS);
  }
}
