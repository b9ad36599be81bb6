import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { TaskBoard } from "../../src/app/tasks/board.js";
import { StoredWork } from "../../src/app/work/memory.js";
import { Blocks } from "../../src/conflicts/blocks.js";
import { Policy } from "../../src/judge/policy.js";
import { CLAIM_LIMITS } from "../../src/tasks/claims/limits.js";
import { TaskSet } from "../../src/tasks/task-set.js";
import { openFixture, START, sighting } from "../store/fixtures.js";

const IDS = ["a", "b", "c", "d", "e", "f"];
const CONFLICTS = ["cf-1", "cf-2"];
const PATHS = ["src/a.ts", "src/b.ts", "lib/c.ts"];
const STATUSES = ["pending", "pending", "blocked", "in_progress", "in_review", "completed", "failed"];

const id = fc.constantFrom(...IDS);
const conflict = fc.constantFrom(...CONFLICTS);
const files = fc.subarray([...PATHS, "src", "lib/", "**/b.*", "{src,lib}/c.ts", "docs/x.md"], { maxLength: 2 });
const fields = {
  status: fc.constantFrom(...STATUSES),
  files,
  blocked_by: fc.subarray(IDS, { maxLength: 1 }),
  resolves: fc.oneof({ weight: 4, arbitrary: fc.constant([]) }, fc.subarray(CONFLICTS)),
  branch: fc.constantFrom("x", "y", undefined),
};
const step = (kind, rest) => fc.record({ kind: fc.constant(kind), failing: fc.nat(7).map((n) => n === 3), ...rest });
const opening = step("open", {
  conflict,
  sides: fc.subarray(IDS, { minLength: 2, maxLength: 2 }),
  files: fc.subarray(PATHS, { minLength: 1 }),
  extending: fc.boolean(),
});
const steps = fc.oneof(
  {
    weight: 5,
    arbitrary: step("patch", {
      id,
      patch: fc.oneof(...Object.entries(fields).map(([key, value]) => fc.record({ [key]: value }))),
    }),
  },
  { weight: 3, arbitrary: step("claim", { id, files, branch: fields.branch }) },
  { weight: 3, arbitrary: step("release", { id }) },
  step("remove", { id }),
  step("mark", { id }),
  step("end", { conflict }),
  opening,
);

/** The tasks as users see them, from the board's state alone and with no object in common. */
function freshSet({ stored, leases, marks, directories }) {
  const tasks = [...stored.values()].map((task) => {
    const lease = leases.get(task.id);
    if (marks.has(task.id)) return { ...task, status: "completed" };
    if (!lease) return { ...task };
    return {
      ...task,
      status: "in_progress",
      owner: lease.owner,
      files: lease.files,
      branch: lease.branch ?? task.branch,
    };
  });
  return new TaskSet(tasks, directories);
}

function changeOf({ stored, leases, marks }, step) {
  const without = (map) => new Map([...map].filter(([key]) => key !== step.id));
  const task = stored.get(step.id) ?? { id: step.id, status: "pending", files: [], blocked_by: [], resolves: [] };
  const lease = { owner: "ann", files: step.files, branch: step.branch, expires_at: "2999-01-01T00:00:00.000Z" };
  return {
    patch: { stored: new Map(stored).set(step.id, { ...task, ...step.patch }) },
    claim: { leases: new Map(leases).set(step.id, lease) },
    release: { leases: without(leases) },
    remove: { stored: without(stored) },
    mark: { marks: new Map(marks).set(step.id, task.status) },
  }[step.kind];
}

function moveConflict(store, blocks, step, tasks) {
  const known = store.conflicts.get(step.conflict);
  if (step.kind === "end") {
    if (known) store.conflicts.put({ ...known, status: "resolved" });
    return blocks.lift(step.conflict, "ended", "sam");
  }
  const [first, second] = step.sides.map((task_id) => ({ ref: task_id, task_id }));
  const life = { repo: "app", source: "scan", status: "open", blocking: true, first_seen: START, last_seen: START };
  const stored = { conflict_id: step.conflict, ...life, ...sighting(first, second, { files: step.files }) };
  store.conflicts.put(stored);
  if (step.extending) blocks.extend(stored, tasks);
}

/** A board, beside a store whose blocks are worked out from nothing at every step. */
function twins() {
  const [ours, theirs] = [openFixture(":memory:"), openFixture(":memory:")];
  const clock = () => new Date(START);
  const deps = { ...ours, clock, log: console };
  const parts = { repo: { name: "app" }, policy: new Policy([]), work: new StoredWork("app", deps) };
  const board = new TaskBoard(parts, new Set(), deps);
  const fresh = () => new Blocks(theirs.store, clock);
  const change = (changes) => {
    const before = freshSet(board.state);
    board.change(changes, []);
    fresh().follow("app", freshSet(board.state), before);
  };
  const failToChange = (changes) => {
    const { blocks } = ours.ledger;
    vi.spyOn(blocks, "follow").mockImplementationOnce((...args) => {
      Blocks.prototype.follow.apply(blocks, args);
      throw new Error("the disk is full");
    });
    expect(() => board.change(changes, [])).toThrow("the disk is full");
  };
  return {
    board,
    change,
    blocks: () => [ours, theirs].map(({ store }) => store.blocks.find({})),
    take(step) {
      if (!step.conflict) return (step.failing ? failToChange : change)(changeOf(board.state, step));
      moveConflict(ours.store, ours.ledger.blocks, step, board.tasks);
      moveConflict(theirs.store, fresh(), step, freshSet(board.state));
    },
  };
}

const viewsOf = (tasks) => [
  tasks.all,
  tasks.active,
  tasks.finished,
  IDS.map((each) => tasks.dependentsOf(each)),
  ["x", "y"].map((branch) => tasks.onBranch(branch)),
];

test("after any changes, the task set and its blocks are those of a fresh computation", () => {
  let held = 0;
  const initial = fc.array(fc.record(fields), { minLength: IDS.length, maxLength: IDS.length });
  fc.assert(
    fc.property(initial, opening, fc.array(steps, { minLength: 40, maxLength: 40 }), (tasks, first, rest) => {
      const { board, change, take, blocks } = twins();
      try {
        change({ stored: new Map(tasks.map((task, n) => [IDS[n], { id: IDS[n], ...task }])) });
        for (const step of [first, ...rest]) {
          take(step);
          const [ours, theirs] = blocks();
          expect(ours).toEqual(theirs);
          expect(viewsOf(board.tasks)).toEqual(viewsOf(freshSet(board.state)));
          held += ours.length;
        }
      } finally {
        board.stop();
      }
    }),
    { seed: 1, numRuns: Number(process.env.HISTORIES ?? 60) },
  );
  expect(held).toBeGreaterThan(1000);
});

const pending = (id, files) => [id, { id, status: "pending", files, blocked_by: [], resolves: [] }];
const OPEN = { kind: "open", conflict: "cf-1", sides: ["a", "b"], files: ["src/a.ts"], extending: true };

test("a lease changes without a look at the other claims", () => {
  const { board, change, take } = twins();
  take(OPEN);
  change({ stored: new Map(Array.from({ length: 500 }, (_, n) => pending(`t${n}`, [`lib/${n}.ts`]))) });
  const indexOf = vi.spyOn(TaskSet.prototype, "indexOf");
  for (const kind of ["claim", "release"]) board.change(changeOf(board.state, { kind, id: "t7", files: ["x"] }), []);
  expect(Math.max(...indexOf.mock.calls.map(([claims]) => claims.length))).toBe(1);
  indexOf.mockRestore();
  board.stop();
});

test("a glob that other claims push past the allowance for braces blocks as it would in a fresh set", () => {
  const { board, change, take, blocks } = twins();
  const globs = Array.from({ length: CLAIM_LIMITS.addedPatterns }, (_, n) => `lib/${n}.{a,b}`);
  take(OPEN);
  change({ stored: new Map([pending("z", ["src/{x,y}.ts"])]) });
  expect(blocks()).toEqual([[], []]);
  change({ stored: new Map([...board.state.stored, pending("c", globs)]) });
  expect(blocks()).toMatchObject([[{ wp_id: "z" }], [{ wp_id: "z" }]]);
  board.stop();
});

test("a task that names a conflict before it exists is freed at the next change after it does", () => {
  const { board, change, take, blocks } = twins();
  take(OPEN);
  take({ kind: "patch", id: "c", patch: { files: ["src"], resolves: ["cf-2"] } });
  expect(blocks()).toMatchObject([[{ wp_id: "c" }], [{ wp_id: "c" }]]);
  take({ ...OPEN, conflict: "cf-2" });
  change({});
  expect(blocks()).toEqual([[], []]);
  board.stop();
});
