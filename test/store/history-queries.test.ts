import { expect, test } from "vitest";
import { ConflictQuery } from "../../src/model/conflict-query.js";
import { HistoryQuery } from "../../src/model/event.js";

const faultyFields = (schema, query) => schema.safeParse(query).error?.issues.map((issue) => issue.path.join("."));

test.each([
  ["2026-03-01T09:30:00Z", "2026-03-01T09:30:00.000Z"],
  ["2026-03-01T09:30", "2026-03-01T09:30:00.000Z"],
  ["2026-03-01 09:30:05.5", "2026-03-01T09:30:05.500Z"],
  ["2026-03-01T09:30:00.123456+00:00", "2026-03-01T09:30:00.123Z"],
  ["2026-03-01T01:00:00+05:30", "2026-02-28T19:30:00.000Z"],
  ["2026-03-01T09:30:00 02:00", "2026-03-01T07:30:00.000Z"],
  ["2026-03-01T09:30:00-0800", "2026-03-01T17:30:00.000Z"],
  ["2026-03-01T09:30:00-03", "2026-03-01T12:30:00.000Z"],
])("the time %s is %s", (text, utc) => {
  expect(HistoryQuery.parse({ since: text, until: text })).toMatchObject({ since: utc, until: utc });
});

test("a date covers its whole day", () => {
  expect(ConflictQuery.parse({ since: "2026-03-01", until: "2026-03-01" })).toMatchObject({
    since: "2026-03-01T00:00:00.000Z",
    until: "2026-03-01T23:59:59.999Z",
  });
});

test.each([
  ["since", "yesterday"],
  ["since", "2026-02-30"],
  ["since", "2026-13-01"],
  ["until", "2026-03-01T25:00"],
  ["until", "2026-03-01T09:30+24:00"],
  ["until", "9999-12-31T23:00-05:00"],
  ["limit", "0"],
  ["limit", "1001"],
  ["limit", "1.5"],
  ["limit", "many"],
  ["task_id", ""],
])("%s=%s is refused by name", (field, value) => {
  expect(faultyFields(HistoryQuery, { [field]: value })).toEqual([field]);
  expect(faultyFields(ConflictQuery, { [field]: value })).toEqual([field]);
});

test.each(["", "-1", "1.5", "x"])("the history cursor '%s' is refused by name", (after) => {
  expect(faultyFields(HistoryQuery, { after })).toEqual(["after"]);
});
