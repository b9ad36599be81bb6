import { type AccessSettings, isLoopback, ROLES, SERVICE_ACTOR, type Token } from "../model/access.js";
import { DeconflictError } from "../model/errors.js";
import { expected, isMap, text, type ValueReader } from "./values.js";

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [value]);

/** No message repeats what was written, since any part of a mistyped token may be its secret. */
function tokenOf(entry: unknown, position: number): Token {
  const [written, name, ...rest] = isMap(entry) ? [entry.role, entry.name, entry.secret] : String(entry).split(":");
  const [role, secret] = [ROLES.find((known) => known === written), rest.join(":")];
  const refuse = (problem: string) => new Error(`token ${position} ${problem}`);
  if (!role || typeof name !== "string" || name.trim() === "" || secret === "") {
    throw refuse(`must be ROLE:NAME:SECRET, with the role ${ROLES.join(", ")}`);
  }
  if (name === SERVICE_ACTOR.name)
    throw refuse(`has the name '${SERVICE_ACTOR}', which the history keeps for the service`);
  if (!/^[!-~]+$/.test(secret))
    throw refuse("has a secret that cannot be sent in a header; use printable ASCII without spaces");
  return { role, name, secret };
}

export const tokens: ValueReader<Token[]> = (value) => {
  const all = listOf(value).map((entry, index) => tokenOf(entry, index + 1));
  if (new Set(all.map(({ secret }) => secret)).size < all.length) throw new Error("two tokens have the same secret");
  return all;
};

export const origins: ValueReader<string[]> = (value) =>
  listOf(value).map((entry) => {
    if (!/^https?:\/\/[^/*@]+\/?$/i.test(text(entry)) || !URL.canParse(text(entry)))
      throw expected("an origin such as https://board.example.com", entry);
    return new URL(text(entry)).origin;
  });

export const hostNames: ValueReader<string[]> = (value) =>
  listOf(value).map((entry) => {
    if (!/^[\w.-]+$/.test(text(entry))) throw expected("a host name without a port", entry);
    return text(entry).toLowerCase();
  });

interface Given extends Partial<Omit<AccessSettings, "exposed">> {
  host: string;
  publicUrl: string | undefined;
  unauthenticated: boolean;
}

export function accessOf({
  tokens = [],
  origins = [],
  hosts = [],
  host,
  publicUrl,
  unauthenticated,
}: Given): AccessSettings {
  const exposed = !isLoopback(host);
  if (exposed && tokens.length === 0 && !unauthenticated) {
    throw new DeconflictError("startup", `with no token, anyone who reaches ${host} could lift blocks`, {
      hint: "set --token ROLE:NAME:SECRET, or pass --allow-unauthenticated",
    });
  }
  const own = publicUrl === undefined ? [] : [new URL(publicUrl)];
  return {
    tokens,
    exposed,
    origins: [...origins, ...own.map(({ origin }) => origin)],
    hosts: [...hosts, host.toLowerCase(), ...own.map(({ hostname }) => hostname)],
  };
}
