import { z } from "zod";

// A space stands for the `+` of an offset, because that is how an unescaped `+` arrives in a query string.
const ISO_8601 =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?:Z|([-+ ])([01]\d|2[0-3])(?::?([0-5]\d))?)?)?$/i;

/** The time as the store writes it, in UTC to the millisecond. A bare date takes `timeOfDay`. */
export function toUtc(text: string, timeOfDay: string): string | undefined {
  const match = ISO_8601.exec(text);
  if (!match) return undefined;
  const [, date, time, seconds = "00", fraction = "", sign, hours = "0", minutes = "0"] = match;
  const clock = time ? `${time}:${seconds}.${fraction.padEnd(3, "0").slice(0, 3)}` : timeOfDay;
  const written = `${date}T${clock}Z`;
  const local = new Date(written);
  // Date rolls 30 February over into March, so only a round trip shows that the day exists.
  if (local.toJSON() !== written) return undefined;
  const offsetMs = (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  const utc = new Date(local.getTime() - offsetMs).toISOString();
  // Times are compared as text, which holds for four-digit years only.
  return /^\d/.test(utc) ? utc : undefined;
}

function bound(timeOfDay: string) {
  return z.string().transform((text, context) => {
    const utc = toUtc(text, timeOfDay);
    if (utc) return utc;
    context.addIssue("must be an ISO-8601 time or date, such as 2026-03-01T09:30:00Z or 2026-03-01");
    return z.NEVER;
  });
}

export const TimeRange = z.object({
  since: bound("00:00:00.000")
    .optional()
    .describe("At or after this ISO-8601 time (UTC when it has no offset), or from the start of this date"),
  until: bound("23:59:59.999")
    .optional()
    .describe("At or before this ISO-8601 time (UTC when it has no offset), or to the end of this date"),
});
