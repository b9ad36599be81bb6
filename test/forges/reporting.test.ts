import { renameSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { startStandIn } from "../support/forges/index.js";
import { serveForge } from "../support/forges/served.js";
import { eventually } from "../support/service.js";
import { edit } from "../support/watching.js";

const writesTo = (forge) => forge.calls.filter(({ method }) => method !== "GET");

test.each(["github", "gitlab"] as const)(
  "on %s, a rival turns red when one lands, and only what changed is written",
  async (kind) => {
    const forge = await startStandIn(kind);
    const served = await serveForge(forge, { local: kind === "gitlab" });
    const hostile = "``` @everyone <img src=x> [a](http://example.invalid)";
    const a = await served.propose("@all<b>", edit({ 5: hostile }));
    const b = await served.propose("b", edit({ 5: "from b" }));
    await served.status(b.sha, "success", "clashes with #1");
    const { body } = await served.comment(b.number, hostile);
    const shown = new MarkdownIt({ html: true, linkify: true }).render(body).replace(/<code.*?<\/code>/gs, "");
    expect(shown).not.toMatch(/@|<img|<b>|example\.invalid/);

    await served.settled();
    const written = writesTo(forge).length;
    served.repo.commit({ "a.txt": `new first line\n${edit({})["a.txt"]}` });
    await forge.push(served.repo.path, "main");
    await served.settled();
    expect(writesTo(forge)).toHaveLength(written);

    await forge.squash(a.number);
    await served.status(b.sha, "failure", "Cannot land on main: conflict in a.txt");
    await served.comment(b.number, "cannot land on");
    expect(writesTo(forge)[written].path).toContain(b.sha);
  },
);

test("on GitLab, a status joins the merge request's pipeline, and quoted lines run no quick action", async () => {
  const forge = await startStandIn("gitlab");
  const served = await serveForge(forge);
  const shas: string[] = [];
  await served.restart(async () => {
    shas.push((await served.propose("a", edit({ 5: "from a" }))).sha);
    shas.push((await served.propose("b", edit({ 5: "b\n```\n/merge\nb" }), { fork: true })).sha);
    forge.pipelines.push({ sha: shas[0], ref: "refs/merge-requests/1/head" });
  });
  await served.comment(1, "\n /merge");
  await served.status(shas[0], "success");
  expect(forge.pipelines.filter(({ sha }) => sha === shas[0])).toHaveLength(1);
});

test("a comment that was written and not recorded is found again", async () => {
  const forge = await startStandIn("github");
  const served = await serveForge(forge, { report: ["comment"] });
  await served.propose("a", edit({ 5: "from a" }));
  await served.propose("b", edit({ 5: "from b" }));
  await served.comment(1, "from b");
  const { id } = await served.comment(2, "from a");
  await served.restart(async () => {
    const database = new Database(join(served.options.dataDir, "deconflict.db"));
    database.exec(`UPDATE forge_reports SET value = json_set(json_remove(value, '$.id'), '$.digest', '')`);
    database.close();
    await forge.close(1);
  });
  expect((await served.comment(2, "have ended")).id).toBe(id);
});

test("a head that cannot be fetched gets an error, and its verdict later", async () => {
  const forge = await startStandIn("github");
  const served = await serveForge(forge);
  let sha = "";
  await served.restart(async () => {
    ({ sha } = await served.propose("a", edit({ 5: "from a" })));
    renameSync(join(forge.path, "HEAD"), join(forge.path, "away"));
  });
  await served.status(sha, "error", "fetch_failed");
  renameSync(join(forge.path, "away"), join(forge.path, "HEAD"));
  await served.status(sha, "success");
});

test("a merge group is judged on what is ahead of it in the queue", async () => {
  const forge = await startStandIn("github");
  const served = await serveForge(forge, {
    report: ["status"],
    entry: { logical: "block" },
    files: { "lib.py": "def old_name():\n    pass\n" },
  });
  const { repo } = served;
  await served.propose("a", { "lib.py": "def new_name():\n    pass\n" });
  await served.propose("b", { "use.py": "from lib import old_name\nold_name()\n" });
  const groups = [repo.sha("main")];
  for (const [index, head] of ["a", "b"].entries()) {
    const name = `gh-readonly-queue/main/pr-${index + 1}-${groups[index]}`;
    const tree = repo.git("merge-tree", "--write-tree", groups[index], head);
    groups.push(repo.git("commit-tree", "-p", groups[index], "-m", name, tree));
    repo.git("branch", name, groups[index + 1]);
    await forge.push(repo.path, name);
  }
  await served.status(groups[1], "success");
  await served.status(groups[2], "failure", "use.py");
});

test("GitHub's write limit holds, with room left for a failure", async () => {
  const forge = await startStandIn("github");
  const served = await serveForge(forge, { report: ["status"] });
  const { repo } = served;
  await served.restart(async () => {
    const heads = Array.from({ length: 70 }, (_, index) => `h${index}`);
    for (const head of heads)
      repo.git("branch", head, repo.git("commit-tree", "-p", "main", "-m", head, "main^{tree}"));
    repo.git("push", "-q", forge.path, ...heads);
    for (const head of heads) await forge.open({ head });
  });
  await eventually(async () => expect((await served.items("/repos"))[0].forge.writes_waiting).toBe(25));
  const sha = repo.branch("late", edit({ 5: "late" }));
  repo.commit(edit({ 5: "landed" }));
  for (const branch of ["main", "late"]) await forge.push(repo.path, branch);
  await forge.open({ head: "late" });
  await served.status(sha, "failure");
  expect(writesTo(forge)).toHaveLength(46);
});
