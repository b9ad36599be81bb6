import { type ConfigEntry, trackSettings } from "../settings.js";
import type { FileHistory } from "./rewrites.js";
import type { FileText, Versions } from "./versions.js";

/** Entries by id. Of a repeated key the last counts. */
type Entries = Map<string, ConfigEntry>;

function entriesOf(versions: Versions, files: FileText[]): Entries[] {
  const configs = versions.configs(files);
  return configs ? trackSettings(configs).map((entries) => new Map(entries.map((entry) => [entry.id, entry]))) : [];
}

function setSince(before: Entries, after: Entries): ConfigEntry[] {
  return [...after.values()].filter(({ id, value }) => before.get(id)?.value !== value);
}

/** The keys that a change set. Null for a file that cannot be read by key. */
export function keysSet(versions: Versions, files: [before: FileText, after: FileText]): ConfigEntry[] | null {
  const [old, now] = entriesOf(versions, files);
  return old && now ? setSince(old, now) : null;
}

/** The keys that the earlier edit set and the later one changed, to `now`, or removed. Null as above. */
export function lostKeys(versions: Versions, history: FileHistory): (ConfigEntry & { now?: ConfigEntry })[] | null {
  const [old, set, start, end] = entriesOf(versions, history);
  if (!old || !set || !start || !end) return null;
  return setSince(old, set)
    .filter(({ id, value, leaf }) => leaf && start.get(id)?.value === value && end.get(id)?.value !== value)
    .map((entry) => ({ ...entry, now: end.get(entry.id) }));
}
