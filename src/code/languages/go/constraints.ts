import { LRUCache } from "lru-cache";
import { nameOf } from "../../analysis/snapshot.js";
import { words } from "../common.js";

const UNIX = words("aix android darwin dragonfly freebsd hurd illumos ios linux netbsd openbsd solaris");
const SYSTEMS = new Set([...UNIX, ...words("js nacl plan9 wasip1 windows zos")]);
const ARCHITECTURES = words(
  "386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x sparc64 wasm",
);
const ALSO: Record<string, string> = { android: "linux", illumos: "solaris", ios: "darwin" };
/** Every combination of these is tried. */
const MAX_FREE_TAGS = 8;
const MAX_LENGTH = 1000;

/** `nested` when one file is in every build that has the other; `overlapping` when only some builds have both. */
export type Overlap = "apart" | "overlapping" | "nested";

const overlaps = new LRUCache<string, Overlap>({ max: 2000 });

/** The `//go:build` expression of the text above a package clause, or its older `// +build` lines as one. */
export function writtenConstraint(header: string): string {
  const modern = /^\/\/go:build (.*)/m.exec(header)?.[1];
  const older = [...header.matchAll(/^\/\/ ?\+build (.*)/gm)].map(
    ([, line = ""]) => `(${line.trim().replace(/\s+/g, "||").replaceAll(",", "&&")})`,
  );
  return modern?.trim() ?? older.join("&&");
}

/** Adds what a name such as `poll_linux_arm64.go` says. Empty for a file that is in every build. */
export function constraintOf(path: string, written = ""): string {
  const [stem = ""] = nameOf(path).split(".");
  const parts = stem
    .replace(/_test$/, "")
    .split("_")
    .slice(1);
  const architecture = ARCHITECTURES.has(parts.at(-1) ?? "") ? parts.pop() : undefined;
  const system = SYSTEMS.has(parts.at(-1) ?? "") ? parts.pop() : undefined;
  return [written && `(${written})`, system, architecture].filter(Boolean).join("&&");
}

export function overlapOf(first: string, second: string): Overlap {
  // By convention nothing sets `ignore`: such a file is run by itself.
  if (/(?<!!)\bignore\b/.test(`${first} ${second}`)) return "apart";
  if (!first || !second || first === second) return "nested";
  if (first.length + second.length > MAX_LENGTH) return "overlapping";
  const key = `${first}\n${second}`;
  const overlap = overlaps.get(key) ?? compare(tokensOf(first), tokensOf(second));
  overlaps.set(key, overlap);
  return overlap;
}

function tokensOf(constraint: string): string[] {
  return constraint.match(/[\w.]+|&&|\|\||[!()]/g) ?? [];
}

function compare(first: string[], second: string[]): Overlap {
  const tags = [...new Set([...first, ...second])].filter((token) => /^\w/.test(token));
  const free = tags.filter((tag) => !SYSTEMS.has(tag) && !ARCHITECTURES.has(tag) && tag !== "unix");
  if (free.length > MAX_FREE_TAGS) return "overlapping";
  const seen = new Set<string>();
  for (const build of buildsOf(tags, free)) seen.add(`${holds(first, build)} ${holds(second, build)}`);
  if (!seen.has("true true")) return "apart";
  return seen.has("true false") && seen.has("false true") ? "overlapping" : "nested";
}

/** `linux` and the empty name stand for the Unix systems, and the other platforms, that neither file names. */
function* buildsOf(tags: string[], free: string[]): Generator<Set<string>> {
  for (const system of ["", "linux", ...tags.filter((tag) => SYSTEMS.has(tag))]) {
    for (const architecture of ["", ...tags.filter((tag) => ARCHITECTURES.has(tag))]) {
      const platform = [system, ALSO[system] ?? "", UNIX.has(system) ? "unix" : "", architecture];
      for (let bits = 0; bits < 1 << free.length; bits++)
        yield new Set([...platform, ...free.filter((_, index) => bits & (1 << index))]);
    }
  }
}

function holds(tokens: string[], build: Set<string>): boolean {
  let at = 0;
  const take = (token: string) => tokens[at] === token && ++at > 0;
  const term = (): boolean => {
    if (take("!")) return !term();
    if (!take("(")) return build.has(tokens[at++] ?? "");
    const inner = either();
    take(")");
    return inner;
  };
  const both = (): boolean => {
    let result = term();
    while (take("&&")) result = term() && result;
    return result;
  };
  const either = (): boolean => {
    let result = both();
    while (take("||")) result = both() || result;
    return result;
  };
  return either();
}
