import type { CheckRecord } from "../../model/check.js";
import type { CoveredAnswer } from "../../model/coverage-text.js";
import type { ChainReport, HistoryEvent } from "../../model/event.js";
import type { Page } from "../../model/page.js";
import type { Scan } from "../../model/scan.js";
import { get, queryString, request, token } from "../api.js";
import { type Child, fill, h } from "../dom.js";
import { conflictLink, coverageText, field, filters, input, plural, problem, quiet, table, time } from "../parts.js";
import { type DashboardView, href, type Route, type ViewContext } from "../route.js";
import { describeEvent } from "./event-text.js";

const TYPES = [
  "check.merge_gate",
  "check.predispatch",
  "scan.completed",
  "verification.completed",
  "signal.rejected",
  "conflict.detected",
  "conflict.changed",
  "conflict.cleared",
  "conflict.escalated",
  "conflict.resolved",
  "task.claimed",
  "task.released",
  "task.blocked",
  "task.unblocked",
  "handoff.recorded",
];

export function historyView({ query }: ViewContext): DashboardView {
  const { after: _after, ...filter } = query;
  const [chain, body] = [h("div", { role: "status" }, quiet("Verifying the chain…")), h("div", {}, quiet("Loading…"))];
  const form = filters(
    "history",
    "Filter",
    field("Type", input("type", query, { list: "types" })),
    h(
      "datalist",
      { id: "types" },
      TYPES.map((value) => h("option", { value })),
    ),
    field("Task", input("task_id", query)),
    field("Conflict", input("conflict_id", query)),
    field("Since (UTC)", input("since", query, { type: "date" })),
    field("Until (UTC)", input("until", query, { type: "date" })),
  );
  get<ChainReport>("history/verify").then(
    (report) => fill(chain, chainState(report)),
    (error) => fill(chain, problem(error)),
  );

  /** Kept while their rows are shown, so that a refresh asks only about new events. */
  let notes = new Map<number, Child>();

  async function refresh(): Promise<void> {
    const { items, next } = await get<Page<HistoryEvent>>("history", { ...query, order: "desc", limit: 50 });
    notes = new Map(items.map((event) => [event.seq, notes.get(event.seq) ?? coverageNote(event)]));
    const what = (event: HistoryEvent) =>
      event.conflict_id ? conflictLink(event.conflict_id, describeEvent(event)) : describeEvent(event);
    const rows = items.map((event) => [
      event.seq,
      time(event.at),
      h("code", {}, event.type),
      [what(event), notes.get(event.seq)],
    ]);
    fill(body, [
      rows.length > 0 ? table(["No.", "Time", "Type", "What happened"], rows) : quiet("No event matches."),
      next !== null && h("p", {}, h("a", { href: href("history", { ...query, after: next }) }, "Older events")),
    ]);
  }
  const exports = h(
    "p",
    {},
    "Export every match as ",
    exportLink("csv", filter),
    " or ",
    exportLink("ndjson", filter),
    ".",
  );
  return {
    title: "History",
    content: [h("h1", {}, "History"), chain, form, exports, body],
    refresh,
    follows: () => true,
  };
}

/** An event has no coverage of its own; the check or the scan that it names does. */
function answerBehind({ type, data }: HistoryEvent): Promise<CoveredAnswer> | undefined {
  if (type === "scan.completed") return get<Scan>(`scans/${data.scan_id}`);
  if (type.startsWith("check.")) return get<CheckRecord>(`checks/${data.check_id}`).then(({ verdict }) => verdict);
  return undefined;
}

function coverageNote(event: HistoryEvent): Child {
  const answer = answerBehind(event);
  if (!answer) return undefined;
  const note = h("div", { class: "quiet" });
  void answer.then(coverageText, () => "Coverage: could not be read.").then((text) => fill(note, text));
  return note;
}

function chainState({ ok, count, seq, reason }: ChainReport): Child {
  if (ok) return h("p", { class: "calm" }, `✓ The chain verified when this view opened: ${plural(count, "event")}.`);
  return h("p", { class: "banner" }, `✗ The chain is broken at event ${seq}: ${reason}.`);
}

/** A plain link streams to disk, but cannot carry a token. */
function exportLink(format: string, filter: Route["query"]): Child {
  const download = `deconflict-history.${format}`;
  const errors = h("span");
  const click = async (event: Event) => {
    if (!token.get()) return;
    event.preventDefault();
    try {
      const url = URL.createObjectURL(await (await request("history", { ...filter, format })).blob());
      h("a", { href: url, download }).click();
      URL.revokeObjectURL(url);
    } catch (error) {
      fill(errors, problem(error));
    }
  };
  return [
    h("a", { href: `history${queryString({ ...filter, format })}`, download, click }, format.toUpperCase()),
    errors,
  ];
}
