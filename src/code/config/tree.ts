/** A parsed config value, the same for every format. `line` counts from 1, and is that of the value's key. */
export type ConfigNode =
  | { kind: "scalar"; line: number; value: string }
  | { kind: "map"; line: number; entries: [string, ConfigNode][] }
  | { kind: "list"; line: number; items: ConfigNode[] };

/** `lacksAnchor` is for YAML with an alias whose name nothing above it has. */
export type ConfigDocument = ConfigNode & { lacksAnchor?: boolean };

const MAX_DEPTH = 64;

export function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH) throw new RangeError(`nested more than ${MAX_DEPTH} levels deep`);
}

/** Strings are quoted, so that `"1"` is not `1`. */
export function canonical(value: unknown): string {
  if (value instanceof Date) return value.toISOString();
  return typeof value === "string" || typeof value === "object" ? JSON.stringify(value) : String(value);
}
