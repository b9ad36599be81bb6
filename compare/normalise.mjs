// Hides what is random or timed. Commit ids and conflict ids are not: both services must give the same.

const VARYING_KEYS = new Set([
  "check_id",
  "scan_id",
  "handoff_id",
  "request_id",
  "duration_ms",
  "hash",
  "record_digest",
]);
const TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z/g;

/** An empty or null value stays, since having one or not is no accident. */
export function normalise(value, { url, dataDir }) {
  return JSON.parse(JSON.stringify(value), (key, item) => {
    if (VARYING_KEYS.has(key) && item !== "" && item !== null) return `<${typeof item}>`;
    if (typeof item !== "string") return item;
    return item.replaceAll(TIME, "<time>").replaceAll(url, "<url>").replaceAll(dataDir, "<data>");
  });
}
