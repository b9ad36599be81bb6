import type { Block } from "../../model/block.js";
import type { Conflict } from "../../model/conflict.js";
import { getAll } from "../api.js";
import { type Child, fill, h } from "../dom.js";
import { byCause, type Cause, conflictLink, conflictTable, MARKS, plural, quiet, section, table } from "../parts.js";
import { type DashboardView, href, type ViewContext } from "../route.js";

const SHOWN = 8;

export function overview({ query: { repo } }: ViewContext): DashboardView {
  const body = h("div", {}, quiet("Loading…"));
  async function refresh(): Promise<void> {
    const [open, blocks] = await Promise.all([
      getAll<Conflict>("conflicts", { repo }),
      getAll<Block>("blocks", { repo }),
    ]);
    fill(body, open.items.length === 0 ? nothingOpen() : summary(open.items, blocks.items, open.more));
  }
  return { title: "Overview", content: [h("h1", {}, "Overview"), body], refresh };
}

function summary(conflicts: Conflict[], blocks: Block[], more: boolean): Child {
  const urgent = conflicts
    .filter(({ blocking }) => blocking)
    .sort((a, b) => b.blocked_wp_ids.length - a.blocked_wp_ids.length);
  const others = conflicts
    .filter(({ blocking }) => !blocking)
    .sort((a, b) => Number(b.severity === "high") - Number(a.severity === "high"));
  const blocked = [...new Map(blocks.map((block) => [`${block.repo} ${block.wp_id}`, block])).values()];
  const tile = (count: number, label: string, kind: string, query = {}) =>
    h(
      "a",
      { class: `tile ${count > 0 ? kind : ""}`, href: href("conflicts", query) },
      h("strong", {}, count.toLocaleString("en")),
      label,
    );
  const bySeverity = (["high", "medium"] as const).map((severity) =>
    tile(
      conflicts.filter((each) => each.severity === severity).length,
      `${MARKS[severity]} open, ${severity}`,
      severity,
      { severity },
    ),
  );
  return [
    h(
      "div",
      { class: "tiles" },
      tile(urgent.length, "waiting for a person", "high", { blocking: "true" }),
      bySeverity,
      tile(blocked.length, "blocked tasks", "medium", { blocking: "true" }),
    ),
    more && quiet(`These figures cover the newest ${plural(conflicts.length, "conflict")}.`),
    section(
      "Needs a person now",
      urgent.length > 0
        ? firstCauses(byCause(urgent), { blocking: "true" })
        : quiet("Nothing. No open conflict blocks work."),
    ),
    others.length > 0 && section("Other open conflicts", firstCauses(byCause(others))),
    h(
      "div",
      { class: "columns" },
      section("Blocked tasks", blockList(blocked)),
      section("Most fought-over files", contested(conflicts)),
    ),
  ];
}

function firstCauses(causes: Cause[], query = {}): Child {
  const rest = causes.slice(SHOWN).flat().length;
  return [
    conflictTable(causes.slice(0, SHOWN)),
    rest > 0 && h("p", {}, h("a", { href: href("conflicts", query) }, `See the other ${rest}`)),
  ];
}

function blockList(blocks: Block[]): Child {
  if (blocks.length === 0) return quiet("No task is blocked.");
  const why = ({ via }: Block) => (via ? `It waits for ${via}` : "Its claim covers a file in conflict");
  const rows = blocks
    .slice(0, SHOWN)
    .map((block) => [block.wp_id, conflictLink(block.blocking_conflict_id, why(block))]);
  return [
    table(["Task", "Why"], rows),
    blocks.length > SHOWN && quiet(`And ${blocks.length - SHOWN} more; each conflict lists its own.`),
  ];
}

function contested(conflicts: Conflict[]): Child {
  const counts = new Map<string, number>();
  for (const file of conflicts.flatMap(({ files }) => files)) counts.set(file, (counts.get(file) ?? 0) + 1);
  const top = [...counts].sort((a, b) => b[1] - a[1]).slice(0, SHOWN);
  const bar = (count: number) =>
    h("progress", { value: String(count), max: String(top[0]?.[1]), "aria-hidden": "true" });
  return table(
    ["File", "Conflicts"],
    top.map(([file, count]) => [
      h("a", { class: "path", href: href("conflicts", { file }) }, file),
      h("span", { class: "bar" }, bar(count), count),
    ]),
  );
}

function nothingOpen(): Child {
  const url = new URL(".", location.href).href;
  const step = (text: string, command: string) => h("li", {}, text, h("pre", { tabindex: "0" }, command));
  return [
    h("p", { class: "calm" }, "✓ No open conflicts, and nothing is blocked."),
    section(
      "How to begin",
      h(
        "p",
        {},
        "Linked worktrees are watched by default, and need nothing more. ",
        h("a", { href: href("work") }, "See what is in flight"),
        ", or go further:",
      ),
      h(
        "ol",
        {},
        step(
          "Say that a task is running:",
          `curl -X PUT ${url}tasks/example -d '{"status": "in_progress", "files": ["src/cart/"]}'`,
        ),
        step(
          "Check work before you hand it out:",
          `curl ${url}predispatch -d '{"topic_ref": "agent/a", "in_flight_refs": ["agent/*"]}'`,
        ),
        step(
          "Report finished work:",
          `curl ${url}completions -d '{"wp_id": "example", "agent": "agent-1", "commit_hash": "COMMIT"}'`,
        ),
      ),
      h(
        "p",
        {},
        "Conflicts appear here as they are found. ",
        h("a", { href: "docs" }, "The API reference"),
        " has every route.",
      ),
    ),
  ];
}
