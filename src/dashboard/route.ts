import type { Identity } from "../model/identity.js";
import { queryString } from "./api.js";

/** What follows the `#` of the page's address. */
export interface Route {
  parts: string[];
  query: Record<string, string | undefined>;
}

export interface ViewProps extends Route {
  /** The names of the served repositories. */
  repos: string[];
  me: Identity;
}

export function currentRoute(): Route {
  const url = new URL(`http://route/${location.hash.replace(/^#\/*/, "")}`);
  return { parts: url.pathname.split("/").filter(Boolean), query: Object.fromEntries(url.searchParams) };
}

/** The chosen repository goes along to every view. */
export function href(path: string, query: Route["query"] = {}): string {
  return `#/${path}${queryString({ repo: currentRoute().query.repo, ...query })}`;
}
