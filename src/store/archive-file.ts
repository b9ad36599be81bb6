import { existsSync } from "node:fs";
import { open, writeFile } from "node:fs/promises";
import { DeconflictError } from "../model/errors.js";
import { HistoryEvent } from "../model/event.js";
import { readRecords, recordFileOf } from "./archive-records.js";
import type { ChainLink } from "./chain.js";
import { faultIn, storedDigestFor } from "./history.js";
import type { Store } from "./store.js";

const BATCH = 200;

/** The events of one archive, inclusive. */
export interface EventSpan {
  first_seq: number;
  last_seq: number;
}

/** Gives the digest of the record of each check's event in turn. */
type DigestSource = (event: HistoryEvent) => unknown;

export function* eventsBetween(store: Store, start: number, through: number): Generator<HistoryEvent[]> {
  for (let after: number | undefined = start; after !== undefined; ) {
    const events = store.events.find({}, { after, through }, BATCH);
    yield events;
    after = events[BATCH - 1]?.seq;
  }
}

/** The same lines as an export, so that the archives and an export join into the whole chain. */
export function writeArchive(store: Store, file: string, start: number, through: number): Promise<void> {
  function* chunks(): Generator<string> {
    for (const events of eventsBetween(store, start, through)) {
      yield events.map((event) => `${JSON.stringify(event)}\n`).join("");
    }
  }
  return writeFile(file, chunks());
}

function eventIn(line: string): HistoryEvent | undefined {
  try {
    const value = JSON.parse(line);
    // The parser's own copy would drop keys that the hash must cover.
    return HistoryEvent.safeParse(value).success ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Recomputes every hash in `file`, which must lead from one of `cuts` to the next. Errors call it `name`. */
export async function checkEvents(
  file: string,
  cuts: ChainLink[],
  digestFor: DigestSource,
  name = file,
): Promise<EventSpan> {
  const unsound = (reason: string) => new DeconflictError("invalid_request", `${name} does not verify: ${reason}`);
  const handle = await open(file);
  let start: ChainLink | undefined;
  let last: ChainLink | undefined;
  let number = 0;
  try {
    for await (const line of handle.readLines()) {
      const event = eventIn(line);
      number++;
      if (!event) throw unsound(`line ${number} is not an event`);
      start ??= cuts.find((cut) => cut.seq === event.seq - 1);
      const previous = last ?? start;
      if (!previous) throw unsound(`no archive of this history begins at event ${event.seq}`);
      const fault = faultIn(previous, event, event.data.record_digest !== undefined && (await digestFor(event)));
      if (fault) throw unsound(`at event ${previous.seq + 1}, ${fault}`);
      last = event;
    }
  } finally {
    await handle.close();
  }
  if (!start || !last) throw unsound("it holds no events");
  if (cuts[cuts.indexOf(start) + 1]?.hash !== last.hash) {
    throw unsound(`it ends at event ${last.seq}, which is not where this history was cut`);
  }
  return { first_seq: start.seq + 1, last_seq: last.seq };
}

/** Checks an archive and its records. `records` is the file that holds them, or `missing` names it when it is not there. */
export async function checkArchive(
  store: Store,
  file: string,
): Promise<EventSpan & { records?: string; missing?: string }> {
  const cuts = store.cuts.all();
  // The events alone say which archive this is, and so where its records are.
  const span = await checkEvents(file, cuts, ({ data }) => data.record_digest);
  const expected = store.cuts.recordFiles().find(({ seq }) => seq === span.last_seq)?.digest;
  if (expected === undefined) return checkEvents(file, cuts, (event) => storedDigestFor(store, event));
  const records = recordFileOf(file);
  if (!existsSync(records)) return { ...span, missing: records };
  await readRecords({ file: records, name: records, expected }, (next) => checkEvents(file, cuts, next, records));
  return { ...span, records };
}
