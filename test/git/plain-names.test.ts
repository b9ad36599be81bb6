import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { RefTable } from "../../src/git/refs.js";
import { openRepository } from "../support/engine.js";
import { TestRepo } from "../support/repo.js";

test("the short way to a local branch gives what the full search gives", async () => {
  const repo = TestRepo.create({ file: "1" });
  const first = repo.sha("main");
  repo.commit({ file: "2" });
  const names = [
    "plain",
    "tagged",
    "tagged-alike",
    "HEAD",
    first,
    "cafe",
    "refs/heads/main",
    "origin/x",
    "tags/tagged",
  ];
  for (const name of names) repo.git("update-ref", `refs/heads/${name}`, name === first ? "main" : first);
  repo.git("update-ref", "refs/tags/tagged", "main");
  repo.git("update-ref", "refs/tags/tagged-alike", first);
  repo.git("update-ref", "refs/remotes/origin/x", "main");
  repo.git("symbolic-ref", "refs/heads/alias", "refs/heads/plain");
  writeFileSync(join(repo.path, ".git/refs/heads/damaged"), "nonsense\n");
  const requests = [
    ...[...names, "alias", "damaged", "absent", "x", "main~1"].map((name) => ({ name, role: "topic" })),
    { name: "origin/x", fullName: "refs/remotes/origin/x", role: "topic" },
    { name: "plain", fullName: "refs/heads/plain", role: "topic" },
  ];
  const resolveAll = async () => (await openRepository(repo)).view((view) => view.resolve(requests));

  const answers = await resolveAll();
  const shortWay = vi.spyOn(RefTable.prototype, "localBranch").mockReturnValue(undefined);
  const searched = await resolveAll();
  shortWay.mockRestore();
  expect(answers).toEqual(searched);
  expect(answers.flatMap(({ code }) => code ?? [])).toEqual(["ambiguous_ref", "broken_ref", "unresolved_ref"]);
});

test("an upstream counts from the moment that it is set", async () => {
  const repo = TestRepo.create({ file: "1" });
  repo.git("remote", "add", "up", "https://example.invalid/r.git");
  repo.git("update-ref", "refs/remotes/up/trunk", "main");
  const repository = await openRepository(repo);
  expect((await repository.refs()).upstreamsOf("main")).toEqual([]);
  repo.git("branch", "--set-upstream-to=up/trunk", "main");
  expect((await repository.refs()).upstreamsOf("main")).toEqual(["refs/remotes/up/trunk"]);
});
