import { DeconflictError, messageOf } from "../model/errors.js";
import {
  flagOf,
  SETTING_ROWS,
  SETTINGS,
  type SettingKey,
  type SettingValue,
  spellingsOf,
  variableOf,
} from "./table.js";
import type { PathOrigin } from "./values.js";

export type Env = Record<string, string | undefined>;
export type Flags = Partial<Record<SettingKey, string | string[]>>;

/** A value as the user wrote it, and how a message names it. */
export interface Written {
  value: unknown;
  label: string;
  place: PathOrigin;
}

export type Source = Map<SettingKey, Written>;

export function flagSource(flags: Flags, place: PathOrigin): Source {
  const source: Source = new Map();
  for (const [key] of SETTING_ROWS) {
    if (flags[key] !== undefined) source.set(key, { value: flags[key], label: flagOf(key), place });
  }
  return source;
}

/** An empty variable counts as unset, as does the `DECONFLICT_PORT=tcp://…` that Kubernetes sets for a Service of that name. */
export function variableSource(env: Env, place: PathOrigin): Source {
  const source: Source = new Map();
  for (const [key, setting] of SETTING_ROWS) {
    const label = spellingsOf(key, setting)
      .map(variableOf)
      .find((name) => env[name]);
    const written = label && env[label];
    if (!written || (key === "port" && written.startsWith("tcp://"))) continue;
    const items = written.split(",").map((item) => item.trim());
    source.set(key, { value: setting.repeatable ? items.filter(Boolean) : written, label, place });
  }
  return source;
}

export function defaultSource(place: PathOrigin): Source {
  return flagSource(Object.fromEntries(SETTING_ROWS.map(([key, setting]) => [key, setting.default])), place);
}

/** Reads a setting from the first source that has it, and passes it on. A fault in either step names that source. */
export function interpretSetting<Key extends SettingKey, Result>(
  key: Key,
  sources: Source[],
  interpret: (value: SettingValue<Key>) => Result,
): Result {
  const written = sources.find((source) => source.has(key))?.get(key);
  try {
    return interpret((written && SETTINGS[key].read(written.value, written.place)) as SettingValue<Key>);
  } catch (cause) {
    throw new DeconflictError("startup", `${written?.label}: ${messageOf(cause)}`, { cause });
  }
}

/** Reads a setting from the first source that has it. */
export function readSetting<Key extends SettingKey>(key: Key, sources: Source[]): SettingValue<Key> {
  return interpretSetting(key, sources, (value) => value);
}
