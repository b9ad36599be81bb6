import { expect, test } from "vitest";
import { TestRepo } from "../support/repo.js";
import { startService } from "../support/service.js";

const ROWS = `export interface Row {
  id: string;
}

export function load(page: { rows: Row[] }) {
  return page.rows.length;
}
`;

function typedRepo(more = {}) {
  const tsconfig = JSON.stringify({ compilerOptions: { strict: true, module: "esnext", moduleResolution: "bundler" } });
  const repo = TestRepo.create({
    "tsconfig.json": tsconfig,
    "src/rows.ts": ROWS,
    "src/red.ts": "export const red: number = '';\n",
    ...more,
  });
  repo.branch("agent/field", { "src/rows.ts": ROWS.replace("  id: string;", "  id: string;\n  order: number;") });
  repo.branch("agent/use", { "src/use.ts": 'import { load } from "./rows";\n\nload({ rows: [{ id: "1" }] });\n' });
  repo.branch("agent/own", { "src/own.ts": "export const own: string = 1;\n" });
  return repo;
}

test("with no configuration, types name the pair, and stop the second at the gate under block", async () => {
  const repo = typedRepo();
  const service = await startService(repo);
  const search = (await service.post("/verifications", { refs: ["agent/*"] })).body;
  expect(search).toMatchObject({
    culprits: [
      {
        refs: ["agent/field", "agent/use"],
        findings: [{ rule: "type_error", severity: "high", files: ["src/rows.ts", "src/use.ts"] }],
      },
    ],
    broken_alone: [{ ref: "agent/own" }],
    coverage: { levels: ["merge", "types"], complete: true },
  });
  expect(search.culprits[0].findings[0].evidence[0]).toMatchObject({
    ref: "agent/field",
    line: 3,
    text: "  order: number;",
  });

  const gate = async (topic_ref, more) =>
    (await service.post("/merge-gate", { topic_ref, logical: "block", ...more })).body;
  expect(await gate("agent/field")).toMatchObject({ clean: true, coverage: { levels: ["merge", "names", "types"] } });
  repo.squash("agent/field");
  expect(await gate("agent/use", { logical: "warn" })).toMatchObject({ clean: true });
  expect(await gate("agent/use")).toMatchObject({ clean: false, conflicted_files: ["src/rows.ts", "src/use.ts"] });
  expect(await gate("agent/own")).toMatchObject({ clean: true, findings: [] });
  expect(await gate("agent/own", { verify: true })).toMatchObject({ clean: false, findings: [{ rule: "type_error" }] });
  expect((await service.get("/conflicts")).body.items).toMatchObject([
    { conflict_id: search.conflict_ids[0], refs: ["main", "agent/use"] },
  ]);

  const off = await startService(repo, { config: { typescript: false } });
  expect((await off.post("/merge-gate", { topic_ref: "agent/use", logical: "block" })).body.coverage.levels).toEqual([
    "merge",
    "names",
  ]);
});

test("a type check that checks nothing is a gap under block, and unknown under verify", async () => {
  const service = await startService(typedRepo({ "tsconfig.json": '{ "files": [] }' }));
  const gate = async (more) =>
    (await service.post("/merge-gate", { topic_ref: "agent/use", logical: "block", ...more })).body;
  const gaps = [{ level: "types", code: "nothing_checked" }];
  expect(await gate()).toMatchObject({ clean: true, coverage: { levels: ["merge", "names"], gaps } });
  expect(await gate({ verify: true })).toMatchObject({
    clean: false,
    outcome: "unknown",
    error_code: "nothing_checked",
  });
});
