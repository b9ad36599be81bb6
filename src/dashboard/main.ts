import type { HistoryEvent } from "../model/event.js";
import type { RepoInfo } from "../model/repo.js";
import { ApiError, getAll } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { follow } from "./live.js";
import { problem, select } from "./parts.js";
import { currentRoute, type DashboardView, href, type ViewContext } from "./route.js";
import { conflictView } from "./views/conflict.js";
import { conflictsView } from "./views/conflicts.js";
import { fleetView } from "./views/fleet.js";
import { historyView } from "./views/history.js";
import { overview } from "./views/overview.js";
import { signIn } from "./views/sign-in.js";
import { workView } from "./views/work.js";

const TABS = { "": "Overview", work: "Work", conflicts: "Conflicts", fleet: "Fleet", history: "History" };
/** A burst of events costs one refresh in this time. */
const REFRESH_MS = 400;

let repos: string[] | undefined;
let shown: { view: DashboardView; errors: HTMLElement; leave: AbortController } | undefined;
let refreshing: "no" | "yes" | "again" = "no";

function viewFor(context: ViewContext): DashboardView {
  const [name = "", id] = context.parts;
  if (name === "conflicts") return id ? conflictView(id, context) : conflictsView(context);
  if (name === "work") return workView(context);
  if (name === "fleet") return fleetView(context);
  return name === "history" ? historyView(context) : overview(context);
}

async function open(): Promise<void> {
  const route = currentRoute();
  const link = ([path, text]: string[]) =>
    h("a", { href: href(path ?? ""), "aria-current": path === (route.parts[0] ?? "") && "page" }, text);
  fill(byId("nav"), Object.entries(TABS).map(link));
  try {
    repos ??= (await getAll<RepoInfo>("repos", {})).items.map(({ name }) => name);
  } catch (error) {
    return fill(byId("view"), error instanceof ApiError && error.status === 401 ? signIn() : problem(error));
  }
  fill(byId("repo"), repos.length > 1 ? repoChooser(repos, route.query.repo) : h("span", { class: "quiet" }, repos[0]));
  const first = !shown;
  shown?.leave.abort();
  const leave = new AbortController();
  const view = viewFor({ ...route, repos, signal: leave.signal });
  shown = { view, errors: h("div"), leave };
  if (view.pollMs) {
    const timer = setInterval(() => document.hidden || refreshSoon(), view.pollMs);
    leave.signal.addEventListener("abort", () => clearInterval(timer));
  }
  document.title = `${view.title} · Deconflict`;
  fill(byId("view"), [shown.errors, view.content]);
  if (!first) byId("view").focus({ preventScroll: true });
  scrollTo(0, 0);
  await load();
}

function repoChooser(names: string[], chosen: string | undefined): HTMLElement {
  const chooser = select(
    "repo",
    { "": "All repositories", ...Object.fromEntries(names.map((name) => [name, name])) },
    chosen,
  );
  chooser.ariaLabel = "Repository";
  chooser.addEventListener("change", () => {
    location.hash = href(currentRoute().parts[0] ?? "", {
      ...currentRoute().query,
      after: undefined,
      repo: chooser.value,
    });
  });
  return chooser;
}

async function load(): Promise<void> {
  if (!shown) return open();
  const { view, errors } = shown;
  await view.refresh().then(
    () => fill(errors, []),
    (error) => fill(errors, problem(error)),
  );
}

async function refreshSoon(): Promise<void> {
  const idle = refreshing === "no";
  refreshing = "again";
  while (idle && refreshing === "again") {
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    refreshing = "yes";
    await load();
  }
  if (idle) refreshing = "no";
}

function connected(isConnected: boolean): void {
  const known = repos !== undefined;
  fill(byId("live"), isConnected ? "● Live" : known && "○ Offline");
  byId("live").className = isConnected ? "online" : "";
  byId("offline").hidden = isConnected || !known;
  // Whatever happened meanwhile is in the lists by now.
  if (isConnected) void refreshSoon();
}

function event(item: HistoryEvent): void {
  if (shown?.view.follows?.(item) ?? !item.type.startsWith("check.")) void refreshSoon();
}

byId("skip").addEventListener("click", () => byId("view").focus());
addEventListener("hashchange", () => void open());
await open();
await follow({ connected, event });
