import { describe, expect, test } from "vitest";
import { conflictId } from "../../src/conflicts/identity.js";
import { Conflict } from "../../src/model/conflict.js";
import { allPages, openFixture, START, sighting, watchWrites } from "../store/fixtures.js";

const idsOf = (conflicts) => conflicts.map((conflict) => conflict.conflict_id);
const ann = { ref: "agent/a", task_id: "7", agent: "ann" };

describe("a conflict's id", () => {
  const id = conflictId("app", sighting("a", "b"));

  test("ignores the order of the sides, their commits and the files", () => {
    expect(conflictId("app", sighting("b", { ref: "a", sha: "2".repeat(40) }, { files: ["z"] }))).toBe(id);
  });

  test("follows a task to another branch", () => {
    expect(conflictId("app", sighting(ann, "b"))).toBe(conflictId("app", sighting({ ...ann, ref: "other" }, "b")));
  });

  test.each([
    ["repository", "other", sighting("a", "b")],
    ["rule", "app", sighting("a", "b", { rule: "missing_symbol" })],
    ["symbol", "app", sighting("a", "b", { symbol: "getUser" })],
    ["side", "app", sighting("a", "c")],
    ["kind of side", "app", sighting({ ref: "a", task_id: "a" }, "b")],
  ])("changes with the %s", (_name, repo, other) => {
    expect(conflictId(repo, other)).not.toBe(id);
  });

  test("is safe as a file name", () => {
    expect(conflictId("../app", sighting("a/../b", "c:\n"))).toMatch(/^cf-[0-9a-f]{20}$/);
  });
});

describe("the life cycle", () => {
  test("a finding opens a conflict and writes its event, unless it is low", () => {
    const { ledger, history } = openFixture();
    const seen = sighting(ann, "agent/b");
    const ids = ledger.record("app", "predispatch", [seen, sighting("x", "y", { severity: "low" })]);
    const [conflict_id] = ids;
    expect(ids).toHaveLength(1);
    expect(Conflict.parse(ledger.get(conflict_id))).toEqual({
      ...seen.finding,
      actions: [],
      cause_id: conflict_id.replace("cf-", "cs-"),
      revision: 1,
      uncommitted: false,
      still_present: true,
      sides: [
        { ref: "agent/a", commit: "1".repeat(40), task_id: "7", agent: "ann" },
        { ref: "agent/b", commit: "1".repeat(40) },
      ],
      conflict_id,
      repo: "app",
      task_ids: ["7"],
      source: "predispatch",
      status: "open",
      blocking: false,
      agents: ["ann"],
      blocked_wp_ids: [],
      first_seen: START,
      last_seen: START,
    });
    expect(ledger.open("app")).toMatchObject([
      { conflict_id, source: "predispatch", subject: seen.subject, rule: "merge_conflict" },
    ]);
    expect(ledger.open("other")).toEqual([]);
    expect(history.list({ task_id: "7" }).items).toMatchObject([
      { type: "conflict.detected", actor: "deconflict", conflict_id, data: { files: ["a.txt"], reopened: false } },
    ]);
  });

  test("it clears once, and reopens with its id, source and first_seen", () => {
    const { ledger, history, advance } = openFixture();
    const [id] = ledger.record("app", "predispatch", [sighting()]);
    ledger.clear(id, "landed");
    ledger.clear(id, "again");
    ledger.clear("cf-unknown", "gone");
    expect(ledger.get(id).status).toBe("cleared");
    expect(ledger.open("app")).toEqual([]);
    advance(1);
    expect(ledger.record("app", "merge_gate", [sighting()])).toEqual([id]);
    expect(ledger.get(id)).toMatchObject({
      status: "open",
      source: "predispatch",
      first_seen: START,
      last_seen: "2026-03-01T12:00:01.000Z",
    });
    expect(history.list({}).items).toMatchObject([
      { type: "conflict.detected" },
      { type: "conflict.cleared", conflict_id: id, data: { reason: "landed" } },
      { type: "conflict.detected", data: { reopened: true } },
    ]);
  });

  test("polling from either side writes nothing for a minute, and then only last_seen", () => {
    const { file, ledger, advance, eventTypes } = openFixture();
    const [id] = ledger.record("app", "predispatch", [sighting("a", "b")]);
    const before = ledger.get(id);
    const written = watchWrites(file);
    advance(59);
    ledger.record("app", "predispatch", [sighting("a", "b")]);
    ledger.record("app", "predispatch", [sighting("b", "a")]);
    expect(written()).toBe(false);
    advance(1);
    ledger.record("app", "predispatch", [sighting("b", "a")]);
    expect(written()).toBe(true);
    expect(ledger.get(id)).toEqual({ ...before, last_seen: "2026-03-01T12:01:00.000Z" });
    expect(eventTypes()).toEqual(["conflict.detected"]);
  });

  test("new commits update the finding, the subject and the filters, with an event only for new text", () => {
    const { ledger, eventTypes } = openFixture();
    const [id] = ledger.record("app", "predispatch", [sighting("a", "b")]);
    const moved = sighting("a", { ref: "b", sha: "2".repeat(40) }, { files: ["b.txt"] });
    ledger.record("app", "predispatch", [moved]);
    expect(ledger.open("app")[0].subject).toEqual(moved.subject);
    expect(idsOf(ledger.list({ file: "b.txt" }).items)).toEqual([id]);
    expect(ledger.list({ file: "a.txt" }).items).toEqual([]);
    ledger.record("app", "predispatch", [sighting("a", { ref: "b", sha: "3".repeat(40) }, { files: ["b.txt"] })]);
    expect(ledger.get(id).revision).toBe(2);
    expect(eventTypes()).toEqual(["conflict.detected", "conflict.changed"]);
  });

  test("the more severe view of one conflict stands", () => {
    const { ledger } = openFixture();
    const medium = sighting("a", "b", { severity: "medium" });
    const [id] = ledger.record("app", "predispatch", [medium]);
    expect(ledger.record("app", "predispatch", [medium, sighting("b", "a"), medium])).toEqual([id]);
    ledger.record("app", "predispatch", [medium]);
    expect(ledger.get(id).severity).toBe("high");
  });

  test("an unknown id is not found", () => {
    expect(() => openFixture().ledger.get("cf-0")).toThrow(expect.objectContaining({ code: "not_found" }));
  });
});

describe("listing", () => {
  function fourConflicts() {
    const fixture = openFixture();
    const record = (repo, source, seen) => {
      const [id] = fixture.ledger.record(repo, source, [seen]);
      fixture.advance(1);
      return id;
    };
    const ids = [
      record("app", "predispatch", sighting(ann, "b", { files: ["a.txt", "caf\udce9"] })),
      record("app", "merge_gate", sighting(ann, "c")),
      record("lib", "merge_gate", sighting("a", "b", { files: ["caf\udce8"], task_ids: ["9"] })),
      record("app", "scan", sighting("d", "e", { type: "logical", severity: "medium" })),
    ];
    fixture.ledger.clear(ids[1], "landed");
    return { ...fixture, ids };
  }

  test.each([
    [{}, [3, 2, 0]],
    [{ status: "all" }, [3, 2, 1, 0]],
    [{ status: "cleared" }, [1]],
    [{ status: "resolved" }, []],
    [{ repo: "app" }, [3, 0]],
    [{ type: "logical" }, [3]],
    [{ severity: "high" }, [2, 0]],
    [{ source: "merge_gate" }, [2]],
    [{ task_id: "9" }, [2]],
    [{ task_id: "7", status: "all" }, [1, 0]],
    [{ agent: "ann" }, [0]],
    [{ file: "caf\udce9" }, [0]],
    [{ file: "a.%" }, []],
    [{ file: "a.txt", repo: "app", severity: "high", status: "all" }, [1, 0]],
    [{ since: "2026-03-01T12:00:01.000Z", until: "2026-03-01T12:00:02.000Z", status: "all" }, [2, 1]],
    [{ until: "2026-03-01T12:00:02.000Z", type: "file" }, [2, 0]],
  ])("%j finds %j", (query, expected) => {
    const { ledger, ids } = fourConflicts();
    expect(idsOf(allPages(ledger, { ...query, limit: 1 }))).toEqual(expected.map((index) => ids[index]));
  });

  test("a path that is not UTF-8 comes back as it went in", () => {
    const { ledger, ids } = fourConflicts();
    expect(ledger.get(ids[0]).files).toEqual(["a.txt", "caf\udce9"]);
  });

  test("a cursor holds among conflicts of one instant, while others open and clear", () => {
    const { ledger } = openFixture();
    const [a, b, c, d] = ["a", "b", "c", "d"].flatMap((ref) => ledger.record("app", "scan", [sighting(ref, "z")]));
    const first = ledger.list({ limit: 2 });
    ledger.clear(c, "landed");
    ledger.record("app", "scan", [sighting("e", "z")]);
    const second = ledger.list({ limit: 2, after: first.next });
    expect(idsOf([...first.items, ...second.items])).toEqual([d, c, b, a]);
    expect(second.next).toBeNull();
  });

  test("a bad cursor is refused by name", () => {
    expect(() => openFixture().ledger.list({ after: "x" })).toThrow(
      expect.objectContaining({ code: "invalid_request", field: "after" }),
    );
  });
});
