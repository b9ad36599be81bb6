import type { Page } from "../model/page.js";

type Query = Record<string, string | number | undefined>;

const TOKEN = "deconflict-token";

export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
    readonly code?: string,
  ) {
    super(message);
  }
}

/** Kept for this tab only. */
export const token = {
  get: () => sessionStorage.getItem(TOKEN) ?? "",
  set: (secret: string) => sessionStorage.setItem(TOKEN, secret),
};

export function queryString(query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  return given.length === 0 ? "" : `?${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}`;
}

/** Paths are relative, so the page also works below a proxy's prefix. */
export async function request(path: string, query: Query = {}, init: RequestInit = {}): Promise<Response> {
  const headers = token.get() ? { Authorization: `Bearer ${token.get()}` } : undefined;
  const response = await fetch(path + queryString(query), { ...init, headers, cache: "no-store" });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new ApiError(problem.detail ?? `the service answered ${response.status}`, response.status, problem.code);
}

export async function get<T>(path: string, query: Query = {}): Promise<T> {
  return (await request(path, query)).json();
}

export async function post<T>(path: string, body: object, signal?: AbortSignal): Promise<T> {
  return (await request(path, {}, { method: "POST", body: JSON.stringify(body), signal })).json();
}

const MAX_PAGES = 5;

/** The first few thousand items of a list. */
export async function getAll<T>(path: string, query: Query): Promise<{ items: T[]; more: boolean }> {
  const items: T[] = [];
  let after: string | undefined;
  for (let count = 0; count === 0 || (after && count < MAX_PAGES); count++) {
    const page = await get<Page<T>>(path, { ...query, limit: 1000, after });
    items.push(...page.items);
    after = page.next ?? undefined;
  }
  return { items, more: after !== undefined };
}
