import type { Page } from "../model/page.js";
import { Shared } from "./store.js";

type Query = Record<string, string | number | undefined>;

const TOKEN = "deconflict-token";
/** A read that takes longer is given up, and tried again. */
const READ_TIMEOUT_MS = 15_000;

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

/** Whether the service has turned this tab's token down, or asked for one. */
export const needsSignIn = new Shared(false);

/** Asking the same again would be refused again. */
export function isRefusal(error: unknown): boolean {
  return error instanceof ApiError && [400, 403, 404, 413].includes(error.status);
}

/** What went wrong, as a sentence for a person. */
export function plainly(error: unknown): string {
  if (error instanceof DOMException && error.name === "TimeoutError") return "The service did not answer in time.";
  if (error instanceof TypeError) return "The service cannot be reached.";
  if (error instanceof SyntaxError) return "The answer was not the service's.";
  return (error as Error).message
    .replace(/^[a-z]+ /, (word) => word.charAt(0).toUpperCase() + word.slice(1))
    .replace(/[^.?]$/, "$&.");
}

export function queryString(query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  return given.length === 0 ? "" : `?${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}`;
}

/** Paths are relative, so the page also works below a proxy's prefix. */
export async function request(path: string, query: Query = {}, init: RequestInit = {}): Promise<Response> {
  const secret = token.get();
  // No token has other characters, and a header could not carry them.
  const headers = /^[!-~]+$/.test(secret) ? { Authorization: `Bearer ${secret}` } : undefined;
  const response = await fetch(path + queryString(query), { ...init, headers, cache: "no-store" });
  if (response.ok) return response;
  if (response.status === 401 && secret === token.get()) needsSignIn.set(true);
  const problem = await response.json().catch(() => ({}));
  throw new ApiError(problem.detail ?? `the service answered ${response.status}`, response.status, problem.code);
}

export async function get<T>(path: string, query: Query = {}, timeoutMs = READ_TIMEOUT_MS): Promise<T> {
  return (await request(path, query, { signal: AbortSignal.timeout(timeoutMs) })).json();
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
