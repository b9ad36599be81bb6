import { type ConfigEntry, isConfig, keyText, trackSettings } from "../../code/settings.js";
import type { Evidence } from "../../model/finding.js";
import { LIMITS } from "../../model/limits.js";
import type { MeasuredWork, Work } from "../../work/work.js";
import { quote, remark } from "../findings/evidence.js";
import type { FileOverlap, Step, Text } from "./edit.js";
import { idOf, type Reader } from "./reader.js";
import { type FileHistory, otherSteps } from "./shared-files.js";

/** Entries by id. Of a repeated key the last counts. */
type Entries = Map<string, ConfigEntry>;

export type KeyClashes = Pick<FileOverlap, "keys" | "evidence">;

function entriesOf(reader: Reader, versions: Text[]): Entries[] | undefined {
  const configs = reader.configs(versions);
  return configs && trackSettings(configs).map((entries) => new Map(entries.map((entry) => [entry.id, entry])));
}

function setSince(before: Entries, after: Entries): ConfigEntry[] {
  return [...after.values()].filter(({ id, value }) => before.get(id)?.value !== value);
}

/** The keys that a step set. Undefined for a config file that cannot be read by key. */
export async function keysSetBy(reader: Reader, { before, after }: Step): Promise<ConfigEntry[] | undefined> {
  if (!isConfig(after.path) || !after.oid) return [];
  return reader.keysSet(`${idOf(before)}\0${idOf(after)}`, async () => {
    const texts = await reader.texts([before, after]);
    const [old, now] = (texts && entriesOf(reader, texts)) ?? [];
    return old && now ? setSince(old, now) : undefined;
  });
}

/** The keys that both sides set, to different values. */
export function contestedKeys(
  path: string,
  sides: [Work, Work],
  ours: ConfigEntry[],
  theirs: ConfigEntry[],
): KeyClashes {
  const byId = new Map(theirs.map((entry) => [entry.id, entry]));
  const contested = ours.filter(({ id, value }) => byId.has(id) && byId.get(id)?.value !== value);
  return clashesOf(contested, (entry) => [
    setting(sides[0], path, entry),
    setting(sides[1], path, byId.get(entry.id) as ConfigEntry),
  ]);
}

/** The keys that the earlier edit set and the later one changed or removed. Undefined when lines must decide. */
export async function rewrittenKeys(reader: Reader, earlier: MeasuredWork, later: MeasuredWork, history: FileHistory) {
  const { original, written, found, left } = history;
  const [old, set, start, end] = entriesOf(reader, [original, written, found, left]) ?? [];
  if (!old || !set || !start || !end) return undefined;
  let lost = setSince(old, set).filter(
    ({ id, value, leaf }) => leaf && start.get(id)?.value === value && end.get(id)?.value !== value,
  );
  for (const step of otherSteps(later, { before: found, after: left })) {
    if (lost.every(({ id }) => end.has(id))) break;
    const gained = new Set((await keysSetBy(reader, step))?.map(statement));
    lost = lost.filter((entry) => end.has(entry.id) || !gained.has(statement(entry)));
  }
  return clashesOf(lost, (entry) => {
    const now = end.get(entry.id);
    const removal = left.oid ? `removed ${keyText(entry.key)}` : "deleted this file";
    return [
      setting(earlier, written.path, entry),
      now ? setting(later, left.path, now) : remark(later, left.path, removal),
    ];
  });
}

/** A setting that moves to another file may be nested differently there, so only its own name counts. */
function statement({ key, value }: ConfigEntry): string {
  return `${key.at(-1)}\0${value}`;
}

function clashesOf(entries: ConfigEntry[], evidenceOf: (entry: ConfigEntry) => Evidence[]): KeyClashes {
  return {
    keys: [...new Set(entries.map(({ key }) => keyText(key)))],
    evidence: entries.slice(0, LIMITS.evidencePerFinding / 2).map(evidenceOf),
  };
}

function setting(work: Work, path: string, { key, value, line, leaf }: ConfigEntry): Evidence {
  const shown = leaf ? value : [...value].join("…");
  return quote(work, { path, line, lines: `${keyText(key)} = ${shown}`.split("\n") });
}
