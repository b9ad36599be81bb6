import type { HistoryEvent } from "../model/event.js";
import { queryString } from "./api.js";
import type { Child } from "./dom.js";

/** What follows the `#` of the page's address. */
export interface Route {
  parts: string[];
  query: Record<string, string | undefined>;
}

export interface DashboardView {
  title: string;
  /** Made once, so that a form keeps what was typed while the rest is refreshed. */
  content: Child;
  refresh(): Promise<void>;
  /** How often to refresh it besides, when what it shows can change without an event. */
  pollMs?: number;
  /** Whether an event can change what it shows. By default, all but checks can. */
  follows?(event: HistoryEvent): boolean;
}

export interface ViewContext extends Route {
  /** The names of the served repositories. */
  repos: string[];
  /** Aborted when the user moves on. */
  signal: AbortSignal;
}

export function currentRoute(): Route {
  const url = new URL(`http://route/${location.hash.replace(/^#\/*/, "")}`);
  return { parts: url.pathname.split("/").filter(Boolean), query: Object.fromEntries(url.searchParams) };
}

/** The chosen repository goes along to every view. */
export function href(path: string, query: Route["query"] = {}): string {
  return `#/${path}${queryString({ repo: currentRoute().query.repo, ...query })}`;
}
