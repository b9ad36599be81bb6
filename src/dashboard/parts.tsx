import type { ComponentChildren, InputHTMLAttributes } from "preact";
import { useState } from "preact/hooks";
import type { Conflict } from "../model/conflict.js";
import { type CoveredAnswer, coverageOfAnswer } from "../model/coverage-text.js";
import type { Severity, Warning } from "../model/finding.js";
import { isRefusal, plainly } from "./api.js";
import type { Live } from "./live.js";
import { href, type Route } from "./route.js";

interface Parent {
  children?: ComponentChildren;
}

/** Each severity has a shape as well as a colour. */
export const MARKS: Record<Severity, string> = { high: "■", medium: "▲", low: "○" };

export function SeverityBadge({ severity }: { severity: Severity }) {
  return (
    <span class={`badge ${severity}`}>
      <span aria-hidden="true">{MARKS[severity]} </span>
      {severity}
    </span>
  );
}

export function plural(count: number, thing: string): string {
  return `${count.toLocaleString("en")} ${thing}${count === 1 ? "" : "s"}`;
}

const LOCAL_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

/** In the browser's zone, which it names. */
export function Time({ iso }: { iso: string }) {
  return (
    <time dateTime={iso} title={iso}>
      {LOCAL_TIME.format(new Date(iso))}
    </time>
  );
}

export function Section({ title, children }: Parent & { title: ComponentChildren }) {
  return (
    <section>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

export function Quiet({ children }: Parent) {
  return <p class="quiet">{children}</p>;
}

export function Problem({ error }: { error: unknown }) {
  return error ? (
    <p class="banner" role="alert">
      {plainly(error)}
    </p>
  ) : null;
}

/** An answer, with when it was computed, and with why it may be out of date. */
export function Loaded<Data>({ of, children }: { of: Live<Data>; children(data: Data): ComponentChildren }) {
  const { data, at, error } = of;
  return (
    <>
      {error ? (
        <p class="banner" role="alert">
          {plainly(error)} {data !== undefined && "What is shown may be out of date. "}
          {!isRefusal(error) && "Trying again…"}
        </p>
      ) : null}
      {data === undefined ? !error && <Quiet>Loading…</Quiet> : children(data)}
      {at && (
        <Quiet>
          As of <Time iso={at} />
        </Quiet>
      )}
    </>
  );
}

interface TableProps<Item> {
  headings: string[];
  items: Item[];
  /** A row keeps its elements, and so the reader's selection and focus, for as long as it keeps this. */
  keyOf(item: Item): string | number;
  cells(item: Item): ComponentChildren[];
}

export function Table<Item>({ headings, items, keyOf, cells }: TableProps<Item>) {
  return (
    <table>
      <thead>
        <tr>
          {headings.map((text) => (
            <th key={text} scope="col">
              {text}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {items.map((item) => (
          <tr key={keyOf(item)}>
            {cells(item).map((cell, index) => (
              <td key={headings[index]} data-label={headings[index]}>
                <div>{cell}</div>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** The first `most` items, and a button for the rest. */
export function Some<Item>({
  items,
  most,
  children,
}: {
  items: Item[];
  most: number;
  children(shown: Item[]): ComponentChildren;
}) {
  const [isWhole, setWhole] = useState(false);
  return (
    <>
      {children(isWhole ? items : items.slice(0, most))}
      {!isWhole && items.length > most && (
        <>
          {" "}
          <button type="button" class="link" onClick={() => setWhole(true)}>
            Show all {items.length}
          </button>
        </>
      )}
    </>
  );
}

export function ConflictLink({ id, children = id }: Parent & { id: string }) {
  return <a href={href(`conflicts/${encodeURIComponent(id)}`)}>{children}</a>;
}

/** The address comes from a forge, so only a web page's becomes a link. */
export function PullLink({ number, url }: { number: number; url: string }) {
  return /^https?:\/\//.test(url) ? (
    <a href={url} rel="noreferrer">
      #{number}
    </a>
  ) : (
    <span>#{number}</span>
  );
}

export function stateOf({ status, blocking, blocked_wp_ids, still_present, resolution }: Conflict): string {
  if (status !== "open") return resolution ? `resolved as ${resolution.replace("_", " ")}` : status;
  const blocks = blocked_wp_ids.length > 0 ? `blocks ${plural(blocked_wp_ids.length, "task")}` : "waits for a person";
  const state = blocking ? blocks : "open";
  return still_present ? state : `${state}; no longer present`;
}

export function Uncommitted({ of }: { of: { uncommitted?: boolean } }) {
  return of.uncommitted ? (
    <>
      {" "}
      <span class="badge" title="It rests on lines that are in no commit">
        uncommitted
      </span>
    </>
  ) : null;
}

export function Warnings({ warnings }: { warnings: Warning[] }) {
  if (warnings.length === 0) return null;
  return (
    <details>
      <summary>{plural(warnings.length, "warning")}</summary>
      <Some items={warnings} most={100}>
        {(shown) => (
          <ul>
            {shown.map(({ message }) => (
              <li key={message}>{message}</li>
            ))}
          </ul>
        )}
      </Some>
    </details>
  );
}

/** How far an answer looked, with every gap. */
export function CoverageNote({ of }: { of: CoveredAnswer }) {
  const gaps = of.coverage?.gaps ?? [];
  return (
    <div class="quiet">
      Coverage: {coverageOfAnswer(of)}.
      {gaps.length > 0 && (
        <details>
          <summary>What was not inspected</summary>
          <ul>
            {gaps.map(({ level, code, ref, files }) => (
              <li key={`${level} ${code} ${ref}`}>
                {ref || "Part of the work"}: {code.replaceAll("_", " ")} <span class="path">{files.join(", ")}</span>
              </li>
            ))}
          </ul>
        </details>
      )}
    </div>
  );
}

/** The field starts from the address, and keeps what is typed until that changes. */
export function TextField({
  label,
  name,
  query,
  type = "text",
  list,
}: {
  label: string;
  name: string;
  query: Route["query"];
  type?: "text" | "date";
  list?: string;
}) {
  const attributes = { name, list, type, defaultValue: query[name] ?? "" } as InputHTMLAttributes;
  return (
    <label>
      <span>{label}</span>
      <input key={query[name]} {...attributes} />
    </label>
  );
}

/** `choices` maps each value to its text. */
export function ChoiceField({
  label,
  name,
  query,
  choices,
}: {
  label: string;
  name: string;
  query: Route["query"];
  choices: Record<string, string>;
}) {
  const chosen = query[name] ?? "";
  return (
    <label>
      <span>{label}</span>
      <select name={name} key={chosen}>
        {Object.entries(choices).map(([value, text]) => (
          <option key={value} value={value} selected={value === chosen}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

/** A form whose values, trimmed, become the view's address. */
export function Filters({ path, button = "Filter", children }: Parent & { path: string; button?: string }) {
  function submit(event: Event): void {
    event.preventDefault();
    const typed = [...new FormData(event.target as HTMLFormElement)].map(([name, value]) => [
      name,
      String(value).trim(),
    ]);
    location.hash = href(path, Object.fromEntries(typed));
  }
  return (
    <form class="filters" onSubmit={submit}>
      {children}
      <button type="submit">{button}</button>
    </form>
  );
}

/** The ways on from one page of a newest-first list. The address's `before` holds the pages that led here. */
export function Pager({
  path,
  query,
  next,
  things,
}: {
  path: string;
  query: Route["query"];
  next: string | null;
  things: string;
}) {
  const trail = query.before?.split(",") ?? [];
  const at = (pages: string[]) => href(path, { ...query, after: pages.at(-1), before: pages.slice(0, -1).join(",") });
  return (
    <p class="pager">
      {trail.length > 0 && <a href={at([])}>Newest {things}</a>}
      {query.after && <a href={at(trail)}>Newer {things}</a>}
      {next !== null && <a href={at([...trail, ...(query.after ? [query.after] : []), next])}>Older {things}</a>}
    </p>
  );
}

/** Draws its content only while it is open, so that hundreds of them cost little. */
export function Folded({ summary, children }: { summary: ComponentChildren; children(): ComponentChildren }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class="folded" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && children()}
    </details>
  );
}

/** Named values, without the empty ones. */
export function FactList({ facts }: { facts: Record<string, ComponentChildren> }) {
  return (
    <dl>
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
