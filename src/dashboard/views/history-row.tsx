import { useEffect, useState } from "preact/hooks";
import type { CheckRecord } from "../../model/check.js";
import type { CoveredAnswer } from "../../model/coverage-text.js";
import type { HistoryEvent } from "../../model/event.js";
import type { Scan } from "../../model/scan.js";
import { get } from "../api.js";
import { ConflictLink, CoverageNote } from "../parts.js";
import { describeEvent } from "./event-text.js";

/** The filters and the exports are in UTC, so the view is too. */
export function UtcTime({ iso }: { iso: string }) {
  return <time dateTime={iso}>{iso.replace(/T(\d\d:\d\d:\d\d)\.\d+Z$/, " $1 UTC")}</time>;
}

/** An event has no coverage of its own; the check or the scan that it names does. */
function answerBehind({ type, data, damaged }: HistoryEvent): Promise<CoveredAnswer> | undefined {
  const id = encodeURIComponent(String(data.scan_id ?? data.check_id));
  if (damaged) return undefined;
  if (type === "scan.completed") return get<Scan>(`scans/${id}`);
  if (type.startsWith("check.")) return get<CheckRecord>(`checks/${id}`).then(({ verdict }) => verdict);
  return undefined;
}

function EventCoverage({ event }: { event: HistoryEvent }) {
  const [answer, setAnswer] = useState<CoveredAnswer | "unread">();
  const read = () => void answerBehind(event)?.then(setAnswer, () => setAnswer("unread"));
  useEffect(read, [event.seq]);
  if (answer !== "unread") return answer ? <CoverageNote of={answer} /> : null;
  return (
    <div class="quiet">
      Coverage: could not be read.{" "}
      <button type="button" class="link" onClick={read}>
        Try again
      </button>
    </div>
  );
}

interface EventAccountProps {
  event: HistoryEvent;
  /** Why the chain does not verify at this event. */
  fault?: string;
  isOpen: boolean;
  onToggle(): void;
}

export function EventAccount({ event, fault, isOpen, onToggle }: EventAccountProps) {
  const text = describeEvent(event);
  return (
    <div class="event">
      <span class="note">
        {(event.damaged || fault) && <span class="badge high">✗ {event.damaged ? "damaged" : "broken"}</span>}
        {event.conflict_id ? <ConflictLink id={event.conflict_id}>{text}</ConflictLink> : text}
      </span>
      <button
        type="button"
        class="link"
        aria-expanded={isOpen}
        aria-label={`Data of event ${event.seq}`}
        onClick={onToggle}
      >
        {isOpen ? "▾" : "▸"} Data
      </button>
      {fault && <div class="quiet">The chain breaks here: {fault}.</div>}
      <EventCoverage event={event} />
      {isOpen && <pre>{JSON.stringify(event, null, 2)}</pre>}
    </div>
  );
}
