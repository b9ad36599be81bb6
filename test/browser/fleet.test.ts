import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, it } from "vitest";
import { describeBrowser, openPage, shows, startShop } from "../support/browser.js";
import { lines, TestRepo, tempDir } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";

const MARKUP = { title: "<b data-user>Bold</b> & co", path: "<i data-user>.html", code: '<img data-user src="x.png">' };

function partsOf(page: Page) {
  const part = (name: string) => page.locator("section", { has: page.getByRole("heading", { name, exact: true }) });
  return { pairs: part("Pairs"), train: part("Merge train"), waves: part("Planned waves") };
}

async function compare(page: Page, refs: string) {
  await page.getByLabel("Refs", { exact: true }).fill(refs);
  await page.getByRole("button", { name: "Compare again" }).click();
}

describeBrowser("the fleet view", () => {
  it("shows a reader every clash and the reasons for later waves, with HTML as text", async () => {
    const edited = (side: string, places: number) =>
      lines(Object.fromEntries(Array.from({ length: places }, (_, n) => [n * 10 + 1, `${side} place ${n + 1}`])), 250);
    const repo = TestRepo.create({ [MARKUP.path]: "<p>\n", "five.txt": edited("", 0), "many.txt": edited("", 0) });
    const task = (number: number) => `agent/claude-code/task-0${number}`;
    for (const n of [1, 2])
      repo.branch(task(n), { [MARKUP.path]: `${MARKUP.code} ${n}\n`, "five.txt": edited(`side ${n}`, 5) });
    for (const n of [3, 4]) repo.branch(task(n), { "many.txt": edited(`side ${n}`, 25) });
    const service = await startService(repo, { args: ["--token=reader:viewer:one", "--token=agent:bot:two"] });
    const tasks = [
      { id: "T1", title: "Add the cart", status: "pending", files: ["cart.ts"] },
      { id: "T2", title: MARKUP.title, status: "pending", files: ["cart.ts"] },
    ];
    await service.put("/tasks", tasks, { Authorization: "Bearer two" });
    const { page, faults } = await openPage(service.url, { hash: "#/fleet?refs=agent/*", token: "one", width: 375 });
    const { pairs, train, waves } = partsOf(page);

    await page.getByRole("button", { name: `${task(1)} and ${task(2)}: high` }).click();
    for (const text of [MARKUP.path, MARKUP.code, ...[1, 2, 3, 4, 5].map((n) => `side 2 place ${n}`)])
      await shows(pairs, text);
    expect(await pairs.innerText()).not.toContain("there may be more");
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await shows(pairs, "at most 40 quotations");
    expect(await page.locator(".heat .row").allInnerTexts()).toEqual(["task-01", "task-02", "task-03", "task-04"]);

    await shows(train, "Ejected (2)");
    for (const text of ["Can start now (1)", "T1 Add the cart", "Wave 2 (1)", MARKUP.title, "which task T1 claims too"])
      await shows(waves, text);
    expect(await page.locator("[data-user]").count()).toBe(0);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(375);
    expect(faults.filter((fault) => !fault.includes("401"))).toEqual([]);
  });

  it("does not offer an order that breaks the build as sound", async () => {
    const shop = await startShop();
    const { page, faults } = await openPage(shop.url, { hash: "#/fleet?refs=agent/*" });
    const { pairs, train } = partsOf(page);
    await page.getByRole("button", { name: "agent/organisations and agent/receipts: high" }).click();
    await shows(pairs, "calls getUser with 1 argument");
    for (const text of ["Do not land this order", "calls getUser with 1 argument", "Ejected (1)"])
      await shows(train, text);
    expect(await train.innerText()).not.toContain("Landing");
    await train.getByRole("link", { name: "Eject the refs at fault" }).click();
    await shows(train, "Ejected (2)");
    expect(await train.innerText()).not.toContain("Do not land");
    expect(faults).toEqual([]);
  });

  it("compares the typed refs, leaves out landed ones, and follows a branch that moves", async () => {
    const repo = TestRepo.create();
    repo.branch("agent/landed", { "a.txt": lines({ 1: "landed" }) });
    repo.squash("agent/landed");
    repo.commit({ "a.txt": lines({ 1: "later" }) });
    for (const side of ["a", "b"]) repo.branch(`agent/${side}`, { [`${side}.md`]: "new\n" });
    const service = await startService(repo, { args: ["--logical=off"] });
    const { page, faults } = await openPage(service.url, { hash: "#/fleet" });
    const { pairs, train, waves } = partsOf(page);
    await shows(pairs, "No branch is in flight.");
    await shows(waves, "No task is pending.");

    await compare(page, "agent/*");
    await shows(pairs, "✓ No findings");
    await shows(train, "Left out, with nothing that main lacks: agent/landed");
    expect(await train.locator("ol li").allInnerTexts()).toEqual(["agent/a", "agent/b"]);
    for (const part of [pairs, train]) {
      await shows(part, "Coverage: no conflict in git; names, types and tests did not run.");
      await shows(part, "As of");
    }

    let release = () => {};
    const held = new Promise<void>((resolve) => {
      release = resolve;
    });
    await page.route("**/merge-train", (route) => held.then(() => route.continue()));
    repo.branch("agent/b", { "a.md": "other\n" });
    await shows(train, "Out of date: agent/b changed since");
    release();
    await shows(train, "Ejected (1)");
    await shows(pairs, "1 pair with findings");
    await eventually(async () => expect(await page.locator(".outdated").count()).toBe(0));
    expect(faults).toEqual([]);
  });

  it("is never green about what it could not check", async () => {
    const repo = TestRepo.create({ "a.ts": "export const a = 1;\n" });
    for (const side of ["b", "c"]) repo.branch(`agent/${side}`, { [`${side}.ts`]: 'import { a } from "./a";\n' });
    repo.commit({ "a.ts": "export const a = 2;\n" });
    const [git, broken] = [join(tempDir(), "git"), join(tempDir(), "broken")];
    writeFileSync(git, `#!/bin/sh\n[ -e '${broken}' ] && exit 128\nexec git "$@"\n`, { mode: 0o755 });
    const service = await startService(repo, { config: { git_path: git, logical_timeout: "1ms" } });
    await service.put("/tasks", [{ id: "T1", status: "pending", files: ["a.ts"] }]);
    const { page, main } = await openPage(service.url, { hash: "#/fleet?refs=agent/*" });
    const { pairs, train, waves } = partsOf(page);
    async function warns(text: string) {
      for (const part of [pairs, train]) await shows(part.locator(".caution", { hasText: "Not everything" }), text);
      expect(await main.innerText()).not.toMatch(/✓|Landing|no conflict/);
    }
    await warns("time");
    await page.getByLabel("Logical rules").selectOption("off");
    await compare(page, "agent/b agnet/*");
    await warns("no branch matches 'agnet/*'");
    await compare(page, "agent/b nope");
    await warns("nope");

    await shows(waves, "Can start now");
    repo.commit({ "d.ts": "" });
    writeFileSync(broken, "");
    await compare(page, "agent/*");
    await warns("git");
    await shows(waves, "Wave 1, not fully checked");
    expect(await waves.innerText()).not.toContain("Can start now");
    rmSync(broken);
    await compare(page, "agent/*");
    await shows(pairs, "✓ No findings among 2 refs.");
  });
});

it("tells where the refs are without comparing them, uncommitted changes included", async () => {
  const repo = TestRepo.create();
  const worktree = new TestRepo(join(tempDir(), "b"));
  repo.git("worktree", "add", "-q", "-b", "agent/b", worktree.path);
  worktree.write({ "b.txt": "one\n" });
  const service = await startService(repo);
  const tips = async () => (await service.post("/matrix", { resolve_only: true })).body;
  const { commits } = (await service.post("/merge-train", {})).body;
  expect(Object.keys(commits)).toEqual(["agent/b"]);
  expect(await tips()).toMatchObject({ outcome: "unknown", coverage: { levels: [] }, commits });
  worktree.write({ "b.txt": "two lines\nnow\n" });
  expect((await tips()).commits).not.toEqual(commits);
});
