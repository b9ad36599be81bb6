import type { Conflict } from "../../model/conflict.js";
import type { Page } from "../../model/page.js";
import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { byCause, conflictTable, field, filters, input, quiet, select } from "../parts.js";
import { type DashboardView, href, type ViewContext } from "../route.js";

export function conflictsView({ query }: ViewContext): DashboardView {
  const body = h("div", {}, quiet("Loading…"));
  const form = filters(
    "conflicts",
    "Filter",
    field(
      "Status",
      select("status", { "": "Open", resolved: "Resolved", cleared: "Cleared", all: "All" }, query.status),
    ),
    field("Severity", select("severity", { "": "Any", high: "High", medium: "Medium" }, query.severity)),
    field("Blocking", select("blocking", { "": "Either", true: "Yes", false: "No" }, query.blocking)),
    field("Type", select("type", { "": "Any", claim: "Claim", file: "File", logical: "Logical" }, query.type)),
    field("Task", input("task_id", query)),
    field("File", input("file", query)),
  );
  async function refresh(): Promise<void> {
    const { items, next } = await get<Page<Conflict>>("conflicts", { ...query, limit: 50 });
    fill(body, [
      items.length > 0 ? conflictTable(byCause(items)) : quiet("No conflict matches."),
      next !== null && h("p", {}, h("a", { href: href("conflicts", { ...query, after: next }) }, "Older conflicts")),
    ]);
  }
  return { title: "Conflicts", content: [h("h1", {}, "Conflicts"), form, body], refresh };
}
