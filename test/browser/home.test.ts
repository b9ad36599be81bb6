import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { describeBrowser, openPage, shows } from "../support/browser.js";
import { TestRepo } from "../support/repo.js";
import { startService } from "../support/service.js";
import { brokenPair, NEEDS, startVerifying } from "../support/verifiers.js";

const MARKUP = { title: "<b data-user>Bold</b> & co", path: "<i data-user>.html" };

const goTo = (page, name: string) => page.getByRole("navigation").getByRole("link", { name }).click();
const section = (page, name: string) => page.locator("section", { has: page.getByRole("heading", { name }) });
const expectToFit = async (page) =>
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(375);

describeBrowser("the dashboard's home, tasks and verifications", () => {
  it("is green only while there is work and all of it can be read", async () => {
    const [app, lib] = [TestRepo.create(), TestRepo.create()];
    const service = await startService({ app, lib }, { config: { watch: "agent/*" } });
    const { page, main, faults } = await openPage(service.url, { width: 375 });
    const empty = {
      Work: "No work matches.",
      Tasks: "No task matches.",
      Verifications: "Nothing has been verified.",
      Overview: "No open conflicts, but no work is being watched.",
    };
    for (const [name, text] of Object.entries(empty)) {
      await goTo(page, name);
      await shows(main, text);
      await expectToFit(page);
    }
    await shows(main, "How to begin");
    expect({ faults, green: await main.locator(".calm").count() }).toEqual({ faults: [], green: 0 });

    app.branch("agent/a", { "b.txt": "b\n" });
    await shows(main.locator(".calm"), "No open conflicts in 1 piece of work");

    const amended = (change) => async (route) => {
      const { items } = await (await route.fetch()).json();
      await route.fulfill({ json: { items: change(items[0]), next: null } });
    };
    const warnings = [{ code: "git_failed", message: "its files cannot be read" }];
    const swarm = (work) =>
      Array.from({ length: 200 }, (_, n) => ({
        ...work,
        work_id: `wk-${n}`,
        ...(n === 199 && { warnings, pull_request: 41, pull_request_url: "javascript:void 0", target: "release" }),
      }));
    const behind = (repo) => [{ ...repo, fetch_error: "no such remote", forge: { error: "rate limited" } }];
    await page.route(/\/work\?/, amended(swarm));
    await page.route(/\/repos\?/, amended(behind));
    for (const text of ["no such remote", "rate limited", "its files cannot be read"])
      await shows(main.locator(".gaps"), text);
    const rows = main.locator("tbody tr");
    for (const text of ["#41 → release", "not fully inspected"]) await shows(rows.first(), text);
    expect([await rows.count(), await main.locator(".calm, [href^=javascript]").count()]).toEqual([25, 0]);
    await page.getByRole("button", { name: "Show all 200" }).click();
    await rows.nth(199).waitFor();
    await page.unrouteAll({ behavior: "wait" });

    renameSync(join(lib.path, ".git"), join(lib.path, "moved"));
    for (const text of ["lib cannot be read", "in what could be inspected", "agent/a in app"]) await shows(main, text);
    expect(await main.locator(".calm").count()).toBe(0);
  });

  it("tells repositories apart, lists every blocked task with all that holds it, and keeps HTML as text", async () => {
    const files = { [MARKUP.path]: "<p>\n", "src/invoice.ts": "export {};\n" };
    const repos = { app: TestRepo.create(files), lib: TestRepo.create(files) };
    const service = await startService(repos);
    const waiting = (count: number) =>
      Array.from({ length: count }, (_, n) => ({ id: `T${n}`, title: MARKUP.title, blocked_by: ["a"] }));
    await service.put("/tasks?repo=app", [...waiting(27), { id: "U", title: "Round totals in src/invoice.ts" }]);
    await service.put("/tasks?repo=lib", [...waiting(1), { id: "C" }]);
    await service.post("/tasks/C/claim?repo=lib", { owner: "ada", files: ["docs/"] });
    for (const [repo, sides] of Object.entries({ app: "abc", lib: "ab" })) {
      for (const side of sides) {
        const commit_hash = repos[repo].branch(side, { [MARKUP.path]: `${side}\n` });
        await service.post("/completions", { repo, wp_id: side, agent: `agent-${side}`, branch: side, commit_hash });
      }
    }
    const { page, main, faults } = await openPage(service.url, { width: 375 });
    await shows(main, "28\nblocked tasks");
    const blocked = section(page, "Blocked tasks").locator("tbody tr");
    expect(await blocked.count()).toBe(28);
    const holders = (repo: string) =>
      blocked.filter({ hasText: `T0in ${repo}` }).getByRole("link", { name: "It waits for a" });
    expect([await holders("app").count(), await holders("lib").count()]).toEqual([2, 1]);
    const contested = await section(page, "Most fought-over files").locator("tbody tr").allTextContents();
    expect(contested).toEqual([`${MARKUP.path} in app3`, `${MARKUP.path} in lib1`]);
    await shows(section(page, "Work in flight").getByRole("row").filter({ hasText: "b in lib" }), "agent-b");
    expect(await page.locator("[data-user]").count()).toBe(0);
    await expectToFit(page);

    await goTo(page, "Tasks");
    for (const text of ["Claimed by ada until", "docs/"]) await shows(section(page, "In progress"), text);
    await shows(
      main.getByRole("article").filter({ hasText: "Round totals" }),
      "Predicted, not claimed\nsrc/invoice.ts",
    );
    await page.getByLabel("Held by a conflict").selectOption("true");
    await page.getByRole("button", { name: "Filter" }).click();
    for (const text of ["Pending (28)", MARKUP.title, "It waits for a"]) await shows(main, text);
    expect(await page.locator("[data-user]").count()).toBe(0);
    await expectToFit(page);
    expect(faults).toEqual([]);
  });

  it("is not green about a pass of work that conflicts, nor about work that fails alone", async () => {
    const repo = TestRepo.create({ "a.txt": "a\n" });
    for (const side of ["x", "y"]) repo.branch(`agent/${side}`, { "a.txt": `${side}\n` });
    const config = { verify_after: "never", watch: "agent/*" };
    const service = await startVerifying(repo, { run: "test ! -e broken" }, { config });
    const search = (await service.post("/verifications", {})).body;
    const { page, main } = await openPage(service.url, { hash: `#/verifications/${search.verification_id}` });
    for (const text of ["Passed (2)", "never run together"]) await shows(main, text);
    expect(await main.innerText()).not.toContain("no conflict in git");

    await goTo(page, "Overview");
    for (const text of ["1 conflict", "passed\nbut a conflict is open"]) await shows(main, text);
    expect(await main.locator(".sound").count()).toBe(0);

    repo.branch("agent/y", { "a.txt": "a\n", broken: "\n" });
    await service.post("/verify", { topic_ref: "agent/y" });
    await shows(main, "No open conflicts, but 1 piece of work failed verification.");
    expect(await main.locator(".calm").count()).toBe(0);
  });

  it("verifies for an agent and not a reader, with progress, culprits, output, and results that age", async () => {
    const repo = brokenPair();
    const run = `until [ -e "$DIR/go" ]; do sleep 0.05; done\necho '${MARKUP.title}'\n${NEEDS}`;
    const tokens = ["agent:swarm:s3cret-agent", "reader:audit:s3cret-reader"];
    const service = await startVerifying(
      repo,
      { run },
      { config: { verify_after: "never", watch: "agent/*", tokens } },
    );
    const { page, main } = await openPage(service.url, { hash: "#/verifications", token: "s3cret-agent", width: 375 });
    await page.getByRole("button", { name: "Verify the work in flight" }).click();
    for (const text of ["running", "Now: "]) await shows(main, text);
    service.touch("go");
    await shows(main, "agent/remover + agent/user fail together");
    await page.getByRole("link", { name: "Search for culprits" }).click();
    for (const text of ["lib/old is missing", "Passed (1)"]) await shows(main, text);
    await expectToFit(page);

    await goTo(page, "Overview");
    const row = (ref: string) =>
      section(page, "Work in flight").locator("tr", { has: page.locator(`strong:text-is("${ref}")`) });
    await shows(row("agent/user"), "fails with agent/remover");
    await shows(row("agent/bystander").locator(".sound"), "passed");
    repo.branch("agent/bystander", { "lib/core": null });
    const asAgent = { Authorization: "Bearer s3cret-agent" };
    await shows(row("agent/bystander"), "at another commit");
    expect(await main.locator(".sound").count()).toBe(0);

    await service.post("/verify", { topic_ref: "agent/bystander" }, asAgent);
    const reader = await openPage(service.url, { hash: "#/verifications", token: "s3cret-reader" });
    await shows(reader.main, "2 verifications");
    expect(await reader.main.getByRole("button", { name: "Verify" }).count()).toBe(0);
    await reader.page.getByRole("link", { name: "agent/bystander on main" }).click();
    for (const text of ["It exited with 1", `${MARKUP.title}\nneeds/base:1`]) await shows(reader.main, text);
    expect(await reader.page.locator("[data-user]").count()).toBe(0);
  });
});
