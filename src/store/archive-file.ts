import { open, writeFile } from "node:fs/promises";
import { DeconflictError } from "../model/errors.js";
import { HistoryEvent } from "../model/event.js";
import type { ChainLink } from "./chain.js";
import { faultIn } from "./history.js";
import type { Store } from "./store.js";

const BATCH = 200;

/** The events of one archive, inclusive. */
export interface EventSpan {
  first_seq: number;
  last_seq: number;
}

/** The same lines as an export, so that the archives and an export join into the whole chain. */
export function writeArchive(store: Store, file: string, start: number, through: number): Promise<void> {
  function* chunks(): Generator<string> {
    for (let after: number | undefined = start; after !== undefined; ) {
      const events = store.events.find({}, { after, through }, BATCH);
      yield events.map((event) => `${JSON.stringify(event)}\n`).join("");
      after = events[BATCH - 1]?.seq;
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
export async function checkArchive(store: Store, file: string, cuts: ChainLink[], name = file): Promise<EventSpan> {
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
      const fault = faultIn(store, previous, event);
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
