import type { Conflict } from "../model/conflict.js";
import { type CoveredAnswer, coverageOfAnswer } from "../model/coverage-text.js";
import type { Severity, Warning } from "../model/finding.js";
import { type Child, h } from "./dom.js";
import { href, type Route } from "./route.js";

/** Each severity has a shape as well as a colour. */
export const MARKS: Record<Severity, string> = { high: "■", medium: "▲", low: "○" };

export function severityBadge(severity: Severity): Child {
  return h(
    "span",
    { class: `badge ${severity}` },
    h("span", { "aria-hidden": "true" }, `${MARKS[severity]} `),
    severity,
  );
}

export function plural(count: number, thing: string): string {
  return `${count.toLocaleString("en")} ${thing}${count === 1 ? "" : "s"}`;
}

export function time(iso: string): Child {
  return h(
    "time",
    { datetime: iso, title: iso },
    new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" }),
  );
}

export function section(title: Child, ...content: Child[]): HTMLElement {
  return h("section", {}, h("h2", {}, title), content);
}

export function quiet(text: Child): Child {
  return h("p", { class: "quiet" }, text);
}

export function table(headings: string[], rows: Child[][]): Child {
  const body = rows.map((cells) =>
    h(
      "tr",
      {},
      cells.map((cell, index) => h("td", { "data-label": headings[index] }, h("div", {}, cell))),
    ),
  );
  return h(
    "table",
    {},
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        headings.map((text) => h("th", { scope: "col" }, text)),
      ),
    ),
    h("tbody", {}, body),
  );
}

export function some(items: string[], most = 3): string {
  return items.slice(0, most).join(", ") + (items.length > most ? ` and ${items.length - most} more` : "");
}

export function conflictLink(id: string, text: Child = id): Child {
  return h("a", { href: href(`conflicts/${encodeURIComponent(id)}`) }, text);
}

export function stateOf({ status, blocking, blocked_wp_ids, still_present, resolution }: Conflict): string {
  if (status !== "open") return resolution ? `resolved as ${resolution.replace("_", " ")}` : status;
  const state = !blocking
    ? "open"
    : blocked_wp_ids.length > 0
      ? `blocks ${plural(blocked_wp_ids.length, "task")}`
      : "waits for a person";
  return still_present ? state : `${state}; no longer present`;
}

export function uncommittedBadge({ uncommitted }: { uncommitted?: boolean }): Child {
  return (
    uncommitted && [" ", h("span", { class: "badge", title: "It rests on lines that are in no commit" }, "uncommitted")]
  );
}

/** The conflicts of one cause, of which the first stands for the rest. */
export type Cause = [Conflict, ...Conflict[]];

/** Causes keep the order of their first conflicts. Within one, the gravest comes first. */
export function byCause(conflicts: Conflict[]): Cause[] {
  const causes = new Map<string, Cause>();
  for (const conflict of conflicts) {
    const cause = causes.get(conflict.cause_id);
    if (cause) cause.push(conflict);
    else causes.set(conflict.cause_id, [conflict]);
  }
  const weight = ({ blocking, severity }: Conflict) => 2 * Number(blocking) + Number(severity === "high");
  return [...causes.values()].map((cause) => cause.sort((a, b) => weight(b) - weight(a)));
}

export function conflictList(conflicts: Conflict[]): Child {
  const item = (conflict: Conflict) =>
    h(
      "li",
      {},
      conflictLink(conflict.conflict_id, conflict.description),
      ` (${stateOf(conflict)})`,
      uncommittedBadge(conflict),
    );
  return h("ul", {}, conflicts.map(item));
}

function restOfCause([first, ...rest]: Cause): Child {
  const together = href(`conflicts/${encodeURIComponent(first.conflict_id)}`, { whole_cause: "true" });
  return (
    rest.length > 0 &&
    h(
      "details",
      {},
      h("summary", {}, `${rest.length} more with this cause`),
      conflictList(rest),
      first.status === "open" && h("a", { href: together }, "Resolve them together"),
    )
  );
}

/** One row for each cause. */
export function conflictTable(causes: Cause[]): Child {
  const row = (cause: Cause) => {
    const [conflict] = cause;
    return [
      severityBadge(conflict.severity),
      [
        conflictLink(conflict.conflict_id, conflict.description),
        h("div", { class: "quiet" }, [conflict.rule, ...conflict.agents].join(" · ")),
        restOfCause(cause),
      ],
      [stateOf(conflict), uncommittedBadge(conflict)],
      time(conflict.first_seen),
    ];
  };
  return table(["Severity", "Conflict", "State", "First seen"], causes.map(row));
}

export function warningList(warnings: Warning[]): Child {
  const items = warnings.slice(0, 100).map(({ message }) => h("li", {}, message));
  return items.length > 0 && h("details", {}, h("summary", {}, plural(warnings.length, "warning")), h("ul", {}, items));
}

export function coverageText(answer: CoveredAnswer): string {
  return `Coverage: ${coverageOfAnswer(answer)}.`;
}

export function problem(error: unknown): Child {
  return h(
    "p",
    { class: "banner", role: "alert" },
    error instanceof TypeError ? "The service cannot be reached." : (error as Error).message,
  );
}

export function field(label: string, control: HTMLElement): Child {
  return h("label", {}, h("span", {}, label), control);
}

/** `choices` maps each value to its text. */
export function select(name: string, choices: Record<string, string>, chosen = ""): HTMLSelectElement {
  return h(
    "select",
    { name },
    Object.entries(choices).map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );
}

export function input(name: string, query: Route["query"], attributes: Record<string, string> = {}): HTMLElement {
  return h("input", { name, value: query[name] ?? "", ...attributes });
}

/** A form whose values become the view's address. */
export function filters(path: string, button: string, ...fields: Child[]): Child {
  const submit = (event: Event) => {
    event.preventDefault();
    location.hash = href(path, Object.fromEntries(new FormData(event.target as HTMLFormElement)) as Route["query"]);
  };
  return h("form", { class: "filters", submit }, fields, h("button", {}, button));
}

/** The address comes from a forge, so only a web page's becomes a link. */
export function pullLink(number: number, url: string): Child {
  return /^https?:\/\//.test(url) ? h("a", { href: url, rel: "noreferrer" }, `#${number}`) : `#${number}`;
}
