import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { describeBrowser, openPage, shows, startShop } from "../support/browser.js";
import { TestRepo } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";

const MARKUP = { title: "<b data-user>Bold</b> & co", path: "<i data-user>.html", code: '<img data-user src="x.png">' };

/** A blocking conflict whose path, code and blocked task's title are all HTML. */
async function conflictOfMarkup() {
  const repo = TestRepo.create({ [MARKUP.path]: "<p>\n" });
  const service = await startService(repo);
  await service.put("/tasks", [{ id: "next", title: MARKUP.title, status: "pending", blocked_by: ["a"] }]);
  for (const side of ["a", "b"]) {
    const commit_hash = repo.branch(side, { [MARKUP.path]: `${MARKUP.code} ${side}\n` });
    await service.post("/completions", { wp_id: side, agent: `agent-${side}`, branch: side, commit_hash });
  }
  return { url: service.url, id: (await service.get("/conflicts")).body.items[0].conflict_id };
}

describeBrowser("the dashboard's views", () => {
  it("opens each from its own address, at phone width, with no error and no foreign request", async () => {
    const shop = await startShop();
    await shop.play();
    const views = [
      ["#/", "Overview", "Most fought-over files"],
      ["#/conflicts", "Conflicts", "claim_overlap"],
      [`#/conflicts/${await shop.conflictId("signature_mismatch")}`, "Signature mismatch", "Send receipts by email"],
      [`#/conflicts/${await shop.conflictId("merge_conflict")}`, "Merge conflict", "total >= 2500"],
      ["#/work", "Work", "agent/receipts"],
      ["#/fleet", "Fleet", "Ejected (1)"],
      ["#/history", "History", "scan.completed"],
    ];
    for (const [hash, heading, text] of views) {
      const { page, main, faults } = await openPage(shop.url, { hash, width: 375 });
      await shows(main, text);
      expect(await page.getByRole("heading", { level: 1 }).innerText()).toBe(heading);
      expect.soft(await page.evaluate("document.documentElement.scrollWidth"), hash).toBeLessThanOrEqual(375);
      expect.soft(faults, hash).toEqual([]);
      await page.close();
    }
  });

  it("moves between empty views by their links and the back button", async () => {
    const { url } = await startService(TestRepo.create());
    const { page, main, faults } = await openPage(url, { width: 375 });
    const views = [
      ["Conflicts", "#/conflicts", "No conflict matches."],
      ["Work", "#/work", "No work matches."],
      ["Fleet", "#/fleet", "No branch is in flight."],
      ["Overview", "#/", "How to begin"],
      ["History", "#/history", "The chain verified"],
    ];
    for (const [name, hash, text] of views) {
      await page.getByRole("navigation").getByRole("link", { name }).click();
      await shows(main, text);
      expect(page.url()).toBe(`${url}/${hash}`);
      expect.soft(await page.evaluate("document.documentElement.scrollWidth"), hash).toBeLessThanOrEqual(375);
    }
    await page.goBack();
    await shows(main, "How to begin");
    expect(faults).toEqual([]);
  });

  it("shows titles, paths and code that hold HTML as text", async () => {
    const { url, id } = await conflictOfMarkup();
    const { page, main, faults } = await openPage(url, { hash: `#/conflicts/${id}` });
    for (const text of Object.values(MARKUP)) await shows(main, text);
    expect(await page.locator("[data-user]").count()).toBe(0);
    for (const name of ["Overview", "Conflicts", "Fleet", "History"]) {
      await page.getByRole("navigation").getByRole("link", { name }).click();
      await page.getByRole("heading", { level: 1, name }).waitFor();
      await shows(main, MARKUP.path);
      expect(await page.locator("[data-user]").count(), name).toBe(0);
    }
    expect(faults).toEqual([]);
  });

  it("filters the history, exports the matches, and says that the chain verifies", async () => {
    const shop = await startShop();
    await shop.play();
    const { page, main } = await openPage(shop.url, { hash: "#/history" });
    await shows(main, "The chain verified");
    await page.getByLabel("Type").fill("conflict.escalated");
    await page.getByRole("button", { name: "Filter" }).click();
    const two = Array(2).fill("conflict.escalated");
    await eventually(async () => expect(await main.locator("tbody code").allInnerTexts()).toEqual(two));
    expect(page.url()).toContain("#/history?type=conflict.escalated");

    async function exported(name: string) {
      const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name }).click()]);
      const text = readFileSync(await download.path(), "utf8");
      return text.trim().split("\n");
    }
    expect((await exported("NDJSON")).map((line) => JSON.parse(line).type)).toEqual(two);
    expect((await exported("CSV")).slice(1)).toEqual(two.map((type) => expect.stringContaining(type)));
  });

  it("says how far each check, scan, matrix and train looked", async () => {
    const repo = TestRepo.create();
    const commit_hash = repo.branch("agent/a", { "b.txt": "a\n" });
    repo.branch("agent/b", { "c.txt": "b\n" });
    const service = await startService(repo, { args: ["--logical=off"] });
    const gitOnly = "Coverage: no conflict in git; names, types and tests did not run.";
    await service.post("/merge-gate", { topic_ref: "agent/a" });

    const { page, main, faults } = await openPage(service.url, { hash: "#/history" });
    const row = (type: string) => main.getByRole("row").filter({ hasText: type });
    await shows(row("check.merge_gate"), gitOnly);
    await service.post("/predispatch", { topic_ref: "agent/b", in_flight_refs: ["nope"] });
    await shows(row("check.predispatch"), "not inspected: nope (unresolved_ref)");
    await service.post("/completions", { wp_id: "a", agent: "agent-a", branch: "agent/a", commit_hash });
    await shows(row("scan.completed"), "Coverage: no conflict in git or by names; types and tests did not run.");

    await page.goto(`${service.url}/#/fleet?refs=agent/*`);
    for (const heading of ["Pairs", "Merge train"]) await shows(main.locator("section", { hasText: heading }), gitOnly);
    expect(faults).toEqual([]);
  });

  it("opens the findings of a heat-map cell", async () => {
    const shop = await startShop();
    const { page, main } = await openPage(shop.url, { hash: "#/fleet?refs=agent/*" });
    await page.getByRole("button", { name: "agent/flat-shipping and agent/free-shipping: high" }).first().click();
    for (const text of ["src/shipping.ts", "total >= 2500", "total > 0"]) await shows(main.locator(".pair"), text);
    await page.getByRole("button", { name: "agent/organisations and agent/receipts: high" }).first().press("Enter");
    await shows(main.locator(".pair"), "calls getUser with 1 argument");
  });
});
