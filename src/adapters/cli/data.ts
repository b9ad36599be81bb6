import { type Config, type Flags, loadConfig } from "../../config.js";
import { DeconflictError } from "../../model/errors.js";
import { TimeRange } from "../../model/time-range.js";
import { requireSqlite } from "../../store/addon.js";
import { archive } from "../../store/archive.js";
import { checkArchive } from "../../store/archive-file.js";
import { backUp, restore } from "../../store/backup.js";
import { visitDataFolder } from "../../store/data-folder.js";
import { counted, print, printable } from "./terminal.js";

const say = (line: string) => print(printable(line));

function configOf(flags: Flags): Promise<Config> {
  requireSqlite();
  // Nothing listens here, so a configured host must not call for a token.
  return loadConfig({ ...flags, host: "127.0.0.1" }, undefined, undefined, false);
}

async function dataDirOf(flags: Flags): Promise<string> {
  return (await configOf(flags)).dataDir;
}

export async function runBackup(flags: Flags, file: string): Promise<void> {
  const dataDir = await dataDirOf(flags);
  const { ok, count, head, seq, reason } = await backUp(dataDir, file);
  if (!ok) throw new DeconflictError("internal", `wrote ${file}, but its history is broken at ${seq}: ${reason}`);
  say(`Backed up ${dataDir} to ${file}: ${counted(count, "event")} verified${head && `, head ${head}`}`);
}

export async function runRestore(flags: Flags, file: string, options: { replace?: boolean }): Promise<void> {
  const dataDir = await dataDirOf(flags);
  const { chain, replaced } = await restore(dataDir, file, options);
  say(`Restored ${file} to ${dataDir}: ${counted(chain.count, "event")} verified`);
  if (replaced) say(`The earlier database is in ${replaced}`);
}

export async function runArchive(flags: Flags, file: string, options: { before: string; abandon?: string[] }) {
  const before = TimeRange.shape.since.safeParse(options.before).data;
  if (before === undefined) {
    throw new DeconflictError("invalid_request", `--before '${options.before}' is not a date or an ISO-8601 time`);
  }
  const { dataDir, scans } = await configOf(flags);
  const request = { file, before, abandon: options.abandon, windowMs: scans.windowMs };
  const { span, records, heldUntil } = await visitDataFolder(dataDir, (store) => archive(store, request));
  say(span ? `Moved events ${span.first_seq} to ${span.last_seq} to ${file}` : "No events to move; no file written");
  if (records) say(`Their check records and scans are in ${records}; keep the two files together`);
  if (heldUntil) say(`Later events stay until ${heldUntil}`);
}

export async function runVerifyArchive(flags: Flags, files: string[]): Promise<void> {
  await visitDataFolder(await dataDirOf(flags), async (store) => {
    for (const file of files) {
      const { first_seq, last_seq, records, missing } = await checkArchive(store, file);
      say(`${file}: events ${first_seq} to ${last_seq} verified`);
      if (records) say(`${records}: check records and scans verified`);
      if (missing) say(`${missing} is not there, so the check records and scans of these events were not checked`);
    }
  });
}
