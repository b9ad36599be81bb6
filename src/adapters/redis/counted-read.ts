import type { Redis } from "ioredis";
import { COMPLETIONS } from "./intake.js";

/** The fields are null for a pending entry that has since been deleted. */
export type GroupEntry = [id: string, fields: string[] | null];

export interface CountedRead {
  /** Undefined where the read was put off, so that the loss can be recorded first. */
  entries: GroupEntry[] | undefined;
  /** The last id that the group had been given before this read. */
  after: string;
  /** How many entries have left the stream since it was made. */
  removed: number;
  /** Entries that left it unread. `mark` tells this loss from any other. */
  loss?: { count: number; before: string; mark: string };
}

/**
 * Once nothing that a group has read is left in the stream, whatever was removed beyond its `entries-read` went unread.
 * A read hides that gap, so both happen in one script. Redis 7.0 lets the counter drift after a gap, and neither logs
 * nor replicates it on a read, so the script sets it, and trusts it only in a group that has its second consumer.
 */
const SCRIPT = `
local stream, group, consumer, count, recorded = KEYS[1], ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])
local function fields(list)
  local map = {}
  for at = 1, #list, 2 do map[list[at]] = list[at + 1] end
  return map
end
local function place()
  for _, each in ipairs(redis.call('XINFO', 'GROUPS', stream)) do
    local found = fields(each)
    if found.name == group then return found['last-delivered-id'], found['entries-read'] or -1 end
  end
  error('the group is gone')
end
local function settle(id, read) redis.call('XGROUP', 'SETID', stream, group, id, 'ENTRIESREAD', read) end

local info = fields(redis.call('XINFO', 'STREAM', stream))
if not info['entries-added'] then return redis.error_reply('ERR this needs Redis 7 or later') end
local after, counted = place()
if redis.call('XGROUP', 'CREATECONSUMER', stream, group, consumer .. '-counting') == 1 then
  counted = -1
  settle(after, counted)
end
local removed, last = info['entries-added'] - info.length, info['last-generated-id']
local read, lost, before = counted, 0, ''
if after == last then
  read = info['entries-added']
elseif #redis.call('XRANGE', stream, '-', after, 'COUNT', 1) == 0 then
  if counted >= 0 then lost = math.max(0, removed - math.max(counted, recorded)) end
  read = removed
  -- XDEL may have taken entries behind the first.
  local deleted = info['max-deleted-entry-id']
  if lost > 0 and info.length > 0 and #redis.call('XRANGE', stream, '-', deleted, 'COUNT', 1) == 0 then
    before = info['first-entry'][1]
  end
end
local oldest = info.length > 0 and info['first-entry'][1] or last
if lost > 0 and recorded < 0 then return { after, removed, lost, before, oldest } end
if read ~= counted then settle(after, read) end
local reply = redis.call('XREADGROUP', 'GROUP', group, consumer, 'COUNT', count, 'STREAMS', stream, '>')
-- A failure from here on would strand the entries, since Redis undoes nothing.
if reply then pcall(function() settle(place()) end) end
return { after, removed, lost, before, oldest, reply and reply[1][2] or {} }
`;

type Reply = [after: string, removed: number, lost: number, before: string, oldest: string, entries?: GroupEntry[]];

/**
 * Reads a group's new entries without waiting. On a loss it reads nothing, unless `recorded` gives the `removed` of the
 * answer that told of it: a stream that is trimmed all the time must still be read.
 */
export async function countedRead(
  client: Redis,
  { group, consumer, batch }: { group: string; consumer: string; batch: number },
  recorded = -1,
): Promise<CountedRead> {
  const reply = await client.eval(SCRIPT, 1, COMPLETIONS, group, consumer, batch, recorded);
  const [after, removed, count, before, oldest, entries] = reply as Reply;
  return { entries, after, removed, ...(count > 0 && { loss: { count, before, mark: `${oldest}:${removed}` } }) };
}
