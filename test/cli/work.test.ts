import { expect, test } from "vitest";
import { eventually, startService } from "../support/service.js";
import { dirtyWorktrees, openConflicts } from "../support/worktrees.js";
import { deconflict } from "./support.js";

async function start(...names: string[]) {
  const fleet = dirtyWorktrees(...names);
  const service = await startService(fleet.repo);
  const run = (line: string) => deconflict(line.split(" "), undefined, { DECONFLICT_URL: service.url });
  return { ...fleet, service, run, out: async (line: string) => (await run(line)).stdout };
}

test("work is listed and filtered, until it has landed", async () => {
  const { repo, trees, service, run, out } = await start("a", "b");
  await service.put("/tasks", [{ id: "7", status: "in_progress", owner: "ada", branch: "agent/a" }]);
  await openConflicts(service, 1);
  expect(await out("work")).toMatch(/^REF .*\nagent\/a +app +in_flight, uncommitted +1 +1 +7 +ada .*\/a\nagent\/b /);
  for (const filter of ["--task 7", "--agent ada"]) {
    expect(JSON.parse(await out(`work ${filter} --json`))).toMatchObject({ items: [{ ref: "agent/a" }], next: null });
  }
  expect(await out("work --state landed")).toBe("No work.\n");
  expect(await run("work --state done")).toMatchObject({ status: 2, stderr: expect.stringContaining("state") });

  trees.a.commit({});
  repo.squash("agent/a");
  await eventually(async () => expect(await out("work --state landed")).toMatch(/agent\/a +app +landed .* 7 /));
});

test("a cause is resolved at once, and only at the revision that was read", async () => {
  const { service, save, run, out } = await start("a", "b", "c");
  const { conflict_id: id, cause_id } = (await openConflicts(service, 3)).find(({ refs }) => refs.includes("agent/a"));
  const list = await out(`conflicts --cause ${cause_id}`);
  expect(list).toContain(`${id}  high merge_conflict in app (open, uncommitted)`);
  expect(list).toContain(`one of 3 with the cause ${cause_id}`);
  expect(await out(`conflicts ${id}`)).toMatch(/revision +1\n/);

  save("a", "a second thought");
  const resolve = `resolve ${id} --resolution fixed --actor lead --whole-cause --revision`;
  expect(await run(`${resolve} 1`)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("at revision 2, not 1"),
  });
  expect(await run(`${resolve} latest`)).toMatchObject({ status: 2, stderr: expect.stringContaining("whole number") });
  expect(await out(`${resolve} 2`)).toMatch(/same cause: cf-\w+, cf-\w+\n\nwarning: .*still present/);
  expect(await out("conflicts")).toBe("No conflicts.\n");
});
