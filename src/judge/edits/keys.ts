import { type ConfigEntry, isConfig, keyText } from "../../code/settings.js";
import type { Evidence } from "../../model/finding.js";
import { LIMITS } from "../../model/limits.js";
import type { MeasuredWork, Work } from "../../work/work.js";
import { quote, remark } from "../findings/evidence.js";
import type { FileOverlap, Step } from "./edit.js";
import type { Reader } from "./reader.js";
import { otherSteps, type SharedFile, versionsOf } from "./shared-files.js";

export type KeyClashes = Pick<FileOverlap, "keys" | "evidence">;

/** The keys that a step set. Undefined for a config file that cannot be read by key. */
export async function keysSetBy(reader: Reader, { before, after }: Step): Promise<ConfigEntry[] | undefined> {
  if (!isConfig(after.path) || !after.oid) return [];
  const entries = await reader.compare("keysSet", [before, after]);
  return Array.isArray(entries) ? entries : undefined;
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
export async function rewrittenKeys(
  reader: Reader,
  earlier: MeasuredWork,
  later: MeasuredWork,
  file: SharedFile,
): Promise<KeyClashes | undefined> {
  const versions = versionsOf(file);
  const [, written, , left] = versions;
  const found = versions.every(({ path }) => isConfig(path)) && (await reader.compare("lostKeys", versions));
  if (!Array.isArray(found)) return undefined;
  let lost = found;
  for (const step of otherSteps(later, file.later)) {
    if (lost.every(({ now }) => now)) break;
    const gained = new Set((await keysSetBy(reader, step))?.map(statement));
    lost = lost.filter((entry) => entry.now || !gained.has(statement(entry)));
  }
  return clashesOf(lost, ({ now, ...entry }) => {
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

function clashesOf<Entry extends ConfigEntry>(entries: Entry[], evidenceOf: (entry: Entry) => Evidence[]): KeyClashes {
  return {
    keys: [...new Set(entries.map(({ key }) => keyText(key)))],
    evidence: entries.slice(0, LIMITS.evidencePerFinding / 2).map(evidenceOf),
  };
}

function setting(work: Work, path: string, { key, value, line, leaf }: ConfigEntry): Evidence {
  const shown = leaf ? value : [...value].join("…");
  return quote(work, { path, line, lines: `${keyText(key)} = ${shown}`.split("\n") });
}
