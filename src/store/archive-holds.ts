import { ESCALATION_CHANGES } from "../model/event.js";
import type { Store } from "./store.js";

const ESCALATED = "conflict.escalated";
/** What makes the escalation writer read a conflict's escalation again. */
const REWRITING = [ESCALATED, ...ESCALATION_CHANGES];
const ALL = Number.MAX_SAFE_INTEGER;

/** Events after `seq` must stay. */
export interface Hold {
  seq: number;
  /** Completes "they stay until". */
  until: string;
}

/** A report or note is written from the conflict's latest escalation, which must be there when it changes. */
function escalationHold(store: Store, conflict_id: string, through: number, until: string): Hold[] {
  const found = store.events.find({ type: ESCALATED, conflict_id }, { after: 0, through }, 1, "desc");
  return found.map(({ seq }) => ({ seq: seq - 1, until }));
}

function readerHolds(store: Store, { name, seq }: { name: string; seq: number }): Hold[] {
  const until = `the reader '${name}' has passed them; if it is gone for good, use --abandon`;
  if (!name.startsWith("escalation.")) return [{ seq, until }];
  // These always run, and seldom store their place while they have nothing to write, so their work is looked up.
  return REWRITING.flatMap((type) => store.events.find({ type }, { after: seq }, ALL)).flatMap((event) =>
    escalationHold(store, event.conflict_id, event.seq, until),
  );
}

/** Everything that keeps events from being archived, but for the readers in `abandon`. */
export function holdsOf(store: Store, abandon: string[]): Hold[] {
  // Conflicts come first: one that ends meanwhile then shows as a reader's work.
  const waiting = store.conflicts
    .find({ status: "open", blocking: "true" }, undefined, ALL)
    .flatMap(({ conflict_id }) => escalationHold(store, conflict_id, ALL, `conflict ${conflict_id} has ended`));
  const readers = store.cursors.readers().filter(({ name }) => !abandon.includes(name));
  return [...waiting, ...readers.flatMap((reader) => readerHolds(store, reader))];
}
