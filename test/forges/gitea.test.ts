import { expect, test } from "vitest";
import { describeGitea, startGitea } from "../support/forges/index.js";
import { serveForge } from "../support/forges/served.js";
import { edit } from "../support/watching.js";

describeGitea("on a real Gitea", () => {
  test("fifty pull requests are watched and answered, and a restart writes nothing", async () => {
    const forge = await startGitea({ isPrivate: true });
    const served = await serveForge(forge);
    const { repo } = served;
    const quiet = Array.from({ length: 46 }, (_, index) => `quiet-${index}`);
    const shas = quiet.map((name) => repo.branch(name, { [`${name}.txt`]: `${name}\n` }));
    const heads = {
      a: repo.branch("a", edit({ 5: "from a" })),
      b: repo.branch("b", edit({ 5: "from b" })),
      c: repo.branch("c", edit({ 9: "from c" }, "b.txt")),
    };
    await forge.push(repo.path, [...Object.keys(heads), ...quiet]);
    for (const head of [...Object.keys(heads), ...quiet]) await forge.open({ head, draft: head === "b" });
    const fork = await served.propose("d", edit({ 9: "from a fork" }, "b.txt"), { fork: true });
    await forge.addWebhook(`${served.service.url}/forges/shop/webhook`);

    await served.conflicts("a b", "c pr:50");
    expect(await served.items("/work")).toHaveLength(50);
    await served.status(heads.a, "success", "clashes with #2");
    const first = await served.comment(1, "from b");
    expect(first.body).toContain("/pulls/2)");
    await served.comment(fork.number, "from c");

    const mended = repo.branch("b", edit({ 15: "from b" }));
    await forge.push(repo.path, "b");
    expect((await served.comment(1, "have ended")).id).toBe(first.id);
    await served.comment(2, "have ended");
    await served.status(mended, "success", "Can land on main");
    expect((await forge.statuses(heads.a))[0].description).toBe("Can land on main");

    await forge.squash(3);
    await served.status(fork.sha, "failure", "b.txt");
    await served.comment(fork.number, "cannot land on");
    await served.conflicts("main pr:50");

    await served.settled();
    const written = async () => ({
      statuses: await Promise.all([heads.a, mended, fork.sha, ...shas].map((sha) => forge.statuses(sha))),
      comments: await Promise.all([1, 2, 4, 50].map((number) => forge.comments(number))),
    });
    const before = await written();
    expect(before.statuses.slice(3)).toEqual(shas.map(() => [{ state: "success", description: "Can land on main" }]));
    expect(before.comments[2]).toEqual([]);
    await served.restart();
    await served.settled();
    expect(await written()).toEqual(before);
    expect(JSON.stringify(served.service.logs)).not.toContain(forge.env.FORGE_TOKEN);
  }, 240_000);
});
