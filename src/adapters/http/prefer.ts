import { z } from "zod";

const DEFAULT_WAIT_SECONDS = 25;
const LONGEST_WAIT_SECONDS = 300;

export const PreferHeader = z.object({
  Prefer: z
    .string()
    .optional()
    .describe(
      `RFC 7240. \`respond-async\` does not wait for the result, and \`wait=N\` waits N seconds, at most ` +
        `${LONGEST_WAIT_SECONDS}, in place of ${DEFAULT_WAIT_SECONDS}`,
    ),
});

/** How long a request waits for its scan or verification. As RFC 7240 asks, a preference that is not understood is ignored. */
export function waitMsOf(prefer = ""): number {
  const preferences = prefer.split(",").map((preference) => preference.split(";")[0]?.trim().toLowerCase() ?? "");
  const wait = preferences.map((preference) => /^wait\s*=\s*"?(\d+)"?$/.exec(preference)?.[1]).find(Boolean);
  const fallback = preferences.includes("respond-async") ? 0 : DEFAULT_WAIT_SECONDS;
  return Math.min(Number(wait ?? fallback), LONGEST_WAIT_SECONDS) * 1000;
}
