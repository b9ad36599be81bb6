import { AsyncLocalStorage } from "node:async_hooks";
import { DeconflictError } from "./errors.js";

/** The actor of what the service does by itself. It is no text, so that no request can pass for it. */
export const SERVICE_ACTOR = { name: "deconflict" } as const;
export type Actor = string | typeof SERVICE_ACTOR;

/** Each may do all that the one before it may. */
const RANKS = ["reader", "agent", "reviewer"] as const;
/** A worker stands apart: it alone sees a verifier's secrets and reports results, and it may do nothing else. */
export const ROLES = [...RANKS, "worker"] as const;
export type Role = (typeof ROLES)[number];

export interface Caller {
  name: string;
  role: Role;
}

export type Token = Caller & { secret: string };

export interface AccessSettings {
  /** With none, every request may do everything but a worker's part. */
  tokens: Token[];
  /** Pages elsewhere that may call the API. */
  origins: string[];
  /** The names, besides loopback's, by which the service may be reached without a token. */
  hosts: string[];
  /** Whether it listens beyond loopback. */
  exposed: boolean;
}

const callers = new AsyncLocalStorage<Caller>();

export function actAs<T>(caller: Caller, work: () => T): T {
  return callers.run(caller, work);
}

/** Whose token the current request carries. Undefined without tokens, and for what the operator's files and Redis bring. */
export function currentCaller(): Caller | undefined {
  return callers.getStore();
}

export function callerIs(role: Role): boolean {
  const own = currentCaller()?.role ?? "reviewer";
  return own === "worker" || role === "worker" ? own === role : RANKS.indexOf(own) >= RANKS.indexOf(role);
}

export function requireRole(role: Role, deed: string): void {
  if (!callerIs(role)) {
    throw new DeconflictError(
      "forbidden",
      `${deed} needs the ${role} role, and this token's is ${currentCaller()?.role}`,
    );
  }
}

export function isLoopback(host: string): boolean {
  return /^(?:localhost|127(?:\.\d{1,3}){3}|\[?::1\]?)$/i.test(host);
}
