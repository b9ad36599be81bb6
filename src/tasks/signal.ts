import { createHash } from "node:crypto";
import { DeconflictError } from "../model/errors.js";
import type { Warning } from "../model/finding.js";
import { LIMITS } from "../model/limits.js";
import { Signal } from "../model/scan.js";
import { toUtc } from "../model/time-range.js";
import { PathReader } from "./paths.js";
import { isBlank, isObject, type JsonObject, listOf, readBranch, readId, readText, wrongValue } from "./values.js";
import { shown, WarningList } from "./warnings.js";

const KNOWN_KEYS = new Set([...Object.keys(Signal.shape), "task_id", "repo", "repo_dir"]);
const MAX_COORDINATED = 1000;
const COMMIT_ID = /^[0-9a-f]{4,64}$/i;
/** What no ref name holds, apart from the `~` and `^` that name an ancestor. */
const NOT_A_REF = /^-|[\s\p{Cc}:?*[\\]|\.\./u;

const EPOCH_NUMBER = /^\d+(?:\.\d+)?$/;
/** As seconds this is the year 5138 and as milliseconds 1973, so a number's size tells its unit. */
const FIRST_MILLISECONDS = 1e11;
const LAST_MILLISECONDS = Date.UTC(5000, 0);
/** Room for nanoseconds and an offset, several times over. */
const TIMESTAMP_LENGTH = 64;

function fromEpoch(count: number): string | undefined {
  const ms = Math.round(count < FIRST_MILLISECONDS ? count * 1000 : count);
  // Anything smaller is a year, a date such as 20260301 or an unset 0, which would silently miss every window.
  return ms >= FIRST_MILLISECONDS && ms < LAST_MILLISECONDS ? new Date(ms).toISOString() : undefined;
}

function fromText(text: string): string | undefined {
  if (text.length > TIMESTAMP_LENGTH) return undefined;
  if (EPOCH_NUMBER.test(text)) return fromEpoch(Number(text));
  // `git log --format=%ci` and `date` put a space before the zone.
  const iso = text.replace(/ ?(?:UTC|GMT)$/i, "Z").replace(/ (?=[-+Z])/i, "");
  // A date alone cannot place work in a window of minutes.
  return iso.includes(":") ? toUtc(iso, "") : undefined;
}

function readTimestamp(value: unknown, field: string): string {
  const time = typeof value === "number" ? fromEpoch(value) : typeof value === "string" && fromText(value.trim());
  if (time) return time;
  throw wrongValue(field, "an ISO-8601 time such as 2026-03-01T14:00:00Z, or epoch seconds or milliseconds", value);
}

/** A number is refused: parsing turns an unquoted 0123456 or 12e3456 into another id. */
function readCommit(value: unknown, field: string): string {
  if (typeof value === "string" && COMMIT_ID.test(value.trim())) return value.trim().toLowerCase();
  throw wrongValue(field, "a commit id, as text of 4 to 64 hexadecimal digits", value);
}

function readBase(value: unknown, field: string): string {
  const name = typeof value === "string" ? readText(value, field, LIMITS.refLength) : undefined;
  if (name === undefined || NOT_A_REF.test(name)) throw wrongValue(field, "a commit id or a ref name, as text", value);
  return COMMIT_ID.test(name) ? name.toLowerCase() : name;
}

function readCoordinated(value: unknown, field: string): string[] {
  const entries = listOf(value).filter((entry) => !isBlank(entry));
  if (entries.length > MAX_COORDINATED) {
    throw new DeconflictError("too_large", `${field}: over the limit of ${MAX_COORDINATED} entries`, { field });
  }
  return [...new Set(entries.map((entry) => readId(entry, field)))];
}

function optional(row: JsonObject, field: string, read: (value: unknown, field: string) => string) {
  return isBlank(row[field]) ? {} : { [field]: read(row[field], field) };
}

/** The order of a list means nothing, so it is no part of a signal's identity. */
function identityOf(given: Omit<Signal, "timestamp">): string {
  const sorted = { ...given, files: [...given.files].sort(), coordinated_with: [...given.coordinated_with].sort() };
  return createHash("sha256").update(JSON.stringify(sorted)).digest("hex");
}

/** Reads a completion signal. `identity` is the same for the same signal, whenever it arrives and however it is spelt. */
export function readSignal(
  payload: unknown,
  { roots, now }: { roots: string[]; now: Date },
): { signal: Signal; identity: string; warnings: Warning[] } {
  if (!isObject(payload)) {
    throw new DeconflictError("invalid_request", `expected a signal as a JSON object, got ${shown(payload)}`, {
      hint: "send {wp_id, agent, files, timestamp, commit_hash}",
    });
  }
  const warnings = new WarningList();
  const given = {
    wp_id:
      isBlank(payload.wp_id) && !isBlank(payload.task_id)
        ? readId(payload.task_id, "task_id")
        : readId(payload.wp_id, "wp_id"),
    agent: readId(payload.agent, "agent"),
    files: new PathReader(roots).read(listOf(payload.files), "files", warnings.add),
    ...optional(payload, "timestamp", readTimestamp),
    ...optional(payload, "commit_hash", readCommit),
    ...optional(payload, "branch", readBranch),
    ...optional(payload, "base_commit", readBase),
    coordinated_with: readCoordinated(payload.coordinated_with, "coordinated_with"),
  };
  for (const key of Object.keys(payload)) {
    if (!KNOWN_KEYS.has(key)) warnings.add("unknown_field", () => `the signal's field ${shown(key)} was ignored`);
  }
  return { signal: { timestamp: now.toISOString(), ...given }, identity: identityOf(given), warnings: warnings.all };
}
