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

export function conflictTable(conflicts: Conflict[]): Child {
  return table(
    ["Severity", "Conflict", "State", "First seen"],
    conflicts.map((conflict) => [
      severityBadge(conflict.severity),
      [
        conflictLink(conflict.conflict_id, conflict.description),
        h("div", { class: "quiet" }, [conflict.rule, ...conflict.agents].join(" · ")),
      ],
      stateOf(conflict),
      time(conflict.first_seen),
    ]),
  );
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
