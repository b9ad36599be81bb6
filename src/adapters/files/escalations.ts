import { join } from "node:path";
import type { Services } from "../../app/services.js";
import { ESCALATION_CHANGES, type HistoryEvent } from "../../model/event.js";
import type { Log } from "../../model/settings.js";
import { contentOf, writeAtomically } from "./atomic-file.js";
import { renderNote } from "./escalation-note.js";
import { type ReportSources, reportOf } from "./escalation-report.js";

const ESCALATED = "conflict.escalated";
/** At four bytes a character, the whole name still fits in a file system's 255. */
const NAME_PART_LENGTH = 40;

export interface EscalationSettings {
  conflictsDir: string;
  inboxDir: string;
  reporter: string;
  publicUrl: string;
  needsToken?: boolean;
}

const namePart = (text: string): string =>
  [...text.replace(/[^\p{L}\p{N}._-]+|\.{2,}/gu, "-")].slice(0, NAME_PART_LENGTH).join("");

export function noteName(at: string, reporter: string, conflictId: string): string {
  return `INB-${at.slice(0, 10).replaceAll("-", "")}-${namePart(reporter)}-conflict-${namePart(conflictId)}.md`;
}

/** Tells a person of each blocking conflict: a JSON report in one folder, and a note in another. */
export class EscalationWriter {
  #following: { stop(): Promise<void> }[] = [];

  constructor(
    private readonly settings: EscalationSettings,
    private readonly deps: { services: ReportSources & Pick<Services, "feed" | "history">; log: Log },
  ) {}

  /** Each folder has a cursor of its own, so that one which cannot be written does not hold up the other. */
  async start(): Promise<void> {
    const { feed, conflicts } = this.deps.services;
    const options = {
      types: [ESCALATED, ...ESCALATION_CHANGES],
      // A conflict that watching or a check has reopened waits for nobody, so its files stay as they ended.
      wants: ({ type, conflict_id }: HistoryEvent) =>
        type === ESCALATED || (!!conflict_id && conflicts.get(conflict_id).blocking),
    };
    this.#following = [
      feed.follow("escalation.reports", (event) => this.#writeReport(event), options),
      feed.follow("escalation.notes", (event) => this.#writeNote(event), options),
    ];
  }

  async stop(): Promise<void> {
    await Promise.all(this.#following.map((following) => following.stop()));
  }

  async #writeReport(event: HistoryEvent): Promise<void> {
    const escalation = this.#escalationBefore(event);
    if (!escalation) return;
    const path = join(this.settings.conflictsDir, `${namePart(event.conflict_id)}.json`);
    const text = `${JSON.stringify(await reportOf(this.deps.services, escalation, this.settings), null, 2)}\n`;
    if (text !== (await contentOf(path))) await writeAtomically(path, text);
  }

  async #writeNote(event: HistoryEvent): Promise<void> {
    const escalation = this.#escalationBefore(event);
    if (!escalation) return;
    const path = join(this.settings.inboxDir, noteName(escalation.at, this.settings.reporter, event.conflict_id));
    const text = renderNote(await reportOf(this.deps.services, escalation, this.settings));
    const present = await contentOf(path);
    // People move the notes that they have handled, and only a new escalation brings one back.
    if (text === present || (present === undefined && event.type !== ESCALATED)) return;
    await writeAtomically(path, text);
    if (event.type === ESCALATED) this.deps.log.info({ conflict_id: event.conflict_id, path }, "escalated a conflict");
  }

  /** The latest escalation of the event's conflict, up to and including the event. */
  #escalationBefore(event: HistoryEvent): HistoryEvent | undefined {
    if (event.type === ESCALATED) return event;
    const escalations = this.deps.services.history.stream({ type: ESCALATED, conflict_id: event.conflict_id });
    return [...escalations].findLast(({ seq }) => seq < event.seq);
  }
}
