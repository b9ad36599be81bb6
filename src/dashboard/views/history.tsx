import { useState } from "preact/hooks";
import type { ArchivedEvents, ChainReport, HistoryEvent, HistoryPage } from "../../model/event.js";
import { get, queryString, request, token } from "../api.js";
import { type Live, useLive } from "../live.js";
import { Filters, Loaded, Pager, Problem, plural, Quiet, Table, TextField } from "../parts.js";
import { href, type Route, type ViewProps } from "../route.js";
import { EVENT_TYPES } from "./event-text.js";
import { EventAccount, UtcTime } from "./history-row.js";

const PAGE_SIZE = 50;
const VERIFY_TIMEOUT_MS = 600_000;
const FILTERS = ["repo", "type", "task_id", "conflict_id", "actor", "file", "since", "until"];

function Chain({ of: { data, at = "", error, isLoading, reload } }: { of: Live<ChainReport> }) {
  if (error) return <Problem error={error} />;
  if (!data) return <p class="chain quiet">Verifying the chain…</p>;
  const { ok, count, seq = 0, reason } = data;
  return (
    <p class={`chain ${ok ? "calm" : "banner"}`} role="status">
      {ok ? (
        `✓ The chain verified: ${plural(count, "event")}.`
      ) : (
        <>
          ✗ The chain is broken at{" "}
          <a href={href("history", { repo: undefined, after: String(seq + 1) })}>event {seq}</a>: {reason}.
        </>
      )}{" "}
      Checked <UtcTime iso={at} />.{" "}
      <button type="button" class="link" disabled={isLoading} onClick={reload}>
        {isLoading ? "Verifying…" : "Verify again"}
      </button>
    </p>
  );
}

/** A plain link streams to disk, but cannot carry a token. */
function Exports({ filter }: { filter: Route["query"] }) {
  const [error, setError] = useState<unknown>();
  function link(format: string) {
    const download = `deconflict-history.${format}`;
    async function save(click: Event): Promise<void> {
      if (!token.get()) return;
      click.preventDefault();
      setError(undefined);
      const url = URL.createObjectURL(await (await request("history", { ...filter, format })).blob());
      Object.assign(document.createElement("a"), { href: url, download }).click();
      URL.revokeObjectURL(url);
    }
    return (
      <a
        href={`history${queryString({ ...filter, format })}`}
        download={download}
        onClick={(click) => save(click).catch(setError)}
      >
        {format.toUpperCase()}
      </a>
    );
  }
  return (
    <>
      <p>
        Export every match as {link("csv")} or {link("ndjson")}. Times here and in the exports are UTC.
      </p>
      <Problem error={error} />
    </>
  );
}

function ArchiveNotice({ last_seq, latest_at, files }: ArchivedEvents) {
  return (
    <div class="archived medium" role="note">
      Events 1 to {last_seq}
      {latest_at && (
        <>
          , up to <UtcTime iso={latest_at} />,
        </>
      )}{" "}
      were archived, and are in neither this list nor its exports. Whoever runs the service has the files:
      <ul>
        {files[0]?.first_seq !== 1 && <li>Earlier archives, which the history.archived events in these name</li>}
        {files.map((archive) => (
          <li key={archive.last_seq}>
            <span class="path">{archive.file}</span>: events {archive.first_seq} to {archive.last_seq}
          </li>
        ))}
      </ul>
    </div>
  );
}

interface EventListProps {
  page: HistoryPage;
  chain?: ChainReport;
  query: Route["query"];
  namesRepos: boolean;
}

function EventList({ page, chain, query, namesRepos }: EventListProps) {
  // New events would push an open row off the page.
  const [held, setHeld] = useState<{ page: HistoryPage; open: number[] }>();
  const { items, next, archived } = held?.page ?? page;
  function toggle(seq: number): void {
    const open = held?.open.includes(seq) ? held.open.filter((other) => other !== seq) : [...(held?.open ?? []), seq];
    setHeld(open.length > 0 ? { page: held?.page ?? page, open } : undefined);
  }
  const cells = (event: HistoryEvent) => [
    event.seq,
    <UtcTime key="time" iso={event.at} />,
    ...(namesRepos ? [event.repo] : []),
    <code key="type">{event.type}</code>,
    event.actor ? <a href={href("history", { actor: event.actor })}>{event.actor}</a> : "—",
    <EventAccount
      key="account"
      event={event}
      fault={chain?.seq === event.seq ? chain.reason : undefined}
      isOpen={held?.open.includes(event.seq) ?? false}
      onToggle={() => toggle(event.seq)}
    />,
  ];
  const headings = ["No.", "Time (UTC)", ...(namesRepos ? ["Repository"] : []), "Type", "Actor", "What happened"];
  return (
    <>
      {archived && <ArchiveNotice {...archived} />}
      {items.length === 0 ? (
        <Quiet>{archived ? "No stored event matches." : "No event matches."}</Quiet>
      ) : (
        <>
          <Quiet>
            Showing {plural(items.length, "event")}, newest first{next !== null && "; older ones follow"}.{" "}
            {page.items[0]?.seq !== items[0]?.seq && (
              <button type="button" class="link" onClick={() => setHeld(undefined)}>
                Close the rows and show new events
              </button>
            )}
          </Quiet>
          <Table headings={headings} items={items} keyOf={({ seq }) => seq} cells={cells} />
        </>
      )}
      <Pager path="history" query={query} next={next} things="events" />
    </>
  );
}

export function HistoryView({ query, repos }: ViewProps) {
  const filter = Object.fromEntries(FILTERS.map((name) => [name, query[name]]));
  const asked = { ...filter, after: query.after, order: "desc", limit: PAGE_SIZE };
  const key = `history${queryString(asked)}`;
  const events = useLive(key, () => get<HistoryPage>("history", asked));
  // Damage that shows in the list outdates an earlier report.
  const hasDamage = events.data?.items.some(({ damaged }) => damaged) ?? false;
  const chain = useLive(
    `history/verify ${hasDamage}`,
    () => get<ChainReport>("history/verify", {}, VERIFY_TIMEOUT_MS),
    {
      followsEvents: false,
    },
  );
  return (
    <div class="history">
      <h1>History</h1>
      <Chain of={chain} />
      <Filters path="history">
        <TextField label="Type" name="type" query={query} list="event-types" />
        <datalist id="event-types">
          {EVENT_TYPES.map((type) => (
            <option key={type} value={type} />
          ))}
        </datalist>
        <TextField label="Task" name="task_id" query={query} />
        <TextField label="Conflict" name="conflict_id" query={query} />
        <TextField label="Actor" name="actor" query={query} />
        <TextField label="File" name="file" query={query} />
        <TextField label="Since (UTC)" name="since" query={query} type="date" />
        <TextField label="Until (UTC)" name="until" query={query} type="date" />
      </Filters>
      <Exports filter={filter} />
      <Loaded of={{ ...events, at: undefined }}>
        {(page) => <EventList key={key} page={page} chain={chain.data} query={query} namesRepos={repos.length > 1} />}
      </Loaded>
      {events.at && (
        <Quiet>
          As of <UtcTime iso={events.at} />
        </Quiet>
      )}
    </div>
  );
}
