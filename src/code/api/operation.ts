import { HOLE, type HttpKeys, PLACES } from "./facts.js";

export interface Operation {
  method: string;
  /** With every prefix, as written. */
  path: string;
  needs: HttpKeys;
  file: string;
  line: number;
  /** It may be served below a prefix that cannot be seen. */
  floating?: boolean;
  /** Set for one that a document describes: the hosts of its servers. */
  hosts?: string[];
}

/** A request, with its client's settings applied. */
export interface RequestTarget {
  method: string;
  host?: string;
  segments: string[];
  /** An unknown base comes before the segments. */
  based: boolean;
  sends: HttpKeys;
}

const LOOPBACK = /^(?:localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\]|testserver)$/;
const REST = /^\*|\*$|^\{\*|:path\}$|^<path:|\{\.[*+]\}|^:\w+\+$/;
const PARAMETER = /[:{<(]/;

export const segmentsOf = (path: string): string[] => path.split("/").filter(Boolean);
export const joinPaths = (...paths: string[]): string => `/${paths.flatMap(segmentsOf).join("/")}`;

export function splitUrl(url: string): { host?: string; rest: string } {
  const [, authority, rest = url] = /^(?:\w+:)?\/\/([^/?#]*)(.*)$/s.exec(url) ?? [];
  return { host: authority?.replace(/:[^:\]]*$/, "").toLowerCase(), rest };
}

export function targetOf(method: string, url: string, sends: HttpKeys): RequestTarget {
  const { host, rest } = splitUrl(url);
  const [written = "", search = ""] = (rest.split("#")[0] ?? "").split(/\?(.*)/s);
  const based = written.startsWith(HOLE);
  // A hole that ends a word, as in `/users${query}`, is most likely a query string.
  const isOpen = written.endsWith(HOLE) && /\w/.test(written.at(-2) ?? "") && !/[_\d]/.test(written.at(-2) ?? "");
  const segments = segmentsOf(isOpen ? written.slice(0, -1) : written).slice(based ? 1 : 0);
  const names = search.split("&").map((pair) => pair.split("=")[0] ?? "");
  const query = isOpen || names.some((name) => name.includes(HOLE)) ? undefined : sends.query?.concat(names);
  const isLocal = host === undefined || host === HOLE || LOOPBACK.test(host);
  return { method, host: isLocal ? undefined : host, segments, based, sends: { ...sends, query } };
}

function fitsPath(pattern: string[], segments: string[], loosely: boolean): boolean {
  for (const [at, part] of pattern.entries()) {
    const segment = segments[at];
    if (REST.test(part) || part.includes(HOLE)) return loosely || !part.includes(HOLE);
    if (segment === undefined) return pattern.slice(at).every((left) => left.endsWith("?"));
    if (part !== segment && !PARAMETER.test(part) && !(loosely && segment.includes(HOLE))) return false;
  }
  return pattern.length === segments.length;
}

function takes({ method }: Operation, target: RequestTarget): boolean {
  return method === "*" || method === target.method || (method === "GET" && target.method === "HEAD");
}

export function matches(operation: Operation, target: RequestTarget): boolean {
  return takes(operation, target) && fitsPath(segmentsOf(operation.path), target.segments, false);
}

/** Whether it would match for some value of what is unknown in either. */
export function mayMatch(operation: Operation, target: RequestTarget): boolean {
  if (!takes(operation, target)) return false;
  const [pattern, { segments }] = [segmentsOf(operation.path), target];
  const tails = (parts: string[], cut?: boolean) => (cut ? [...parts.map((_, at) => parts.slice(at)), []] : [parts]);
  return (
    tails(segments, operation.floating).some((tail) => fitsPath(pattern, tail, true)) ||
    tails(pattern, target.based).some((tail) => tail[0] === segments[0] && fitsPath(tail, segments, true))
  );
}

const PLACE_NAMES = { body: "body field", query: "query parameter", header: "header" };
/** Clients send these unasked. */
const IMPLIED_HEADER = /^(?:accept|content-|cookie|host|user-agent|origin|referer)/;

/** What the operation requires and the request surely does not send. */
export function lacking({ needs }: Operation, { sends }: RequestTarget): string[] {
  return PLACES.flatMap((place) => {
    const fold = (key: string) => (place === "header" ? key.toLowerCase() : key);
    const sent = sends[place]?.map(fold);
    const isLacking = (key: string) => sent && !sent.includes(key) && !(place === "header" && IMPLIED_HEADER.test(key));
    return (needs[place] ?? []).filter((key) => isLacking(fold(key))).map((key) => `${PLACE_NAMES[place]} \`${key}\``);
  });
}

export function identityOf({ file, method, path, needs, floating }: Operation): string {
  return JSON.stringify([file, method, path, needs, floating]);
}
