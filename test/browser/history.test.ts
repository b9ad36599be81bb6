import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { tamper } from "../store/fixtures.js";
import { onFolder } from "../store/story.js";
import { describeBrowser, openPage, shows } from "../support/browser.js";
import { TestRepo, tempDir } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";

const MARKUP = "<i data-user>.html";
const SECRET = "0123456789abcdef0123456789abcdef";

async function exported(page, name: string) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name }).click()]);
  const text = readFileSync(await download.path(), "utf8");
  return text.trim().split("\n");
}

describeBrowser("the history view", () => {
  it("says what changed and who did it, as text; opens rows; filters and exports with a token", async () => {
    const service = await startService(TestRepo.create(), { env: { DECONFLICT_TOKENS: `reviewer:fleet:${SECRET}` } });
    const auth = { Authorization: `Bearer ${SECRET}` };
    await service.put("/tasks", [{ id: "T9", status: "pending", title: "Old" }], auth);
    await service.patch("/tasks/T9", { title: MARKUP }, auth);
    await service.post("/tasks/T9/claim", { owner: "ada", files: [`src/${MARKUP}`] }, auth);
    await service.post("/completions", { wp_id: "T9", agent: "ada", commit_hash: "zzz" }, auth);

    const { page, main } = await openPage(service.url, { hash: "#/history?task_id=T9", token: SECRET, width: 375 });
    await shows(main, "fleet added T9");
    await shows(main, `fleet changed task T9: title Old → ${MARKUP}`);
    await shows(main, `ada (token fleet) claimed T9: src/${MARKUP}`);
    await shows(main, "A completion of T9 by ada (token fleet) was rejected: commit_hash");
    await page.getByRole("button", { name: "Data of event 3" }).click();
    await shows(main.locator("pre"), '"owner": "ada"');
    expect(await page.locator("[data-user]").count()).toBe(0);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(375);

    await service.patch("/tasks/T9", { priority: 1 }, auth);
    await page.getByRole("button", { name: "show new events" }).click();
    await shows(main, "priority none → 1");

    await page.getByLabel("Actor").fill("fleet");
    await page.getByLabel("File").fill("src/");
    await page.getByRole("button", { name: "Filter" }).click();
    await shows(main, "Showing 1 event,");
    expect((await exported(page, "NDJSON")).map((line) => JSON.parse(line).type)).toEqual(["task.claimed"]);
  });

  it("keeps to UTC in any browser, pages both ways, and says where archived events are", async () => {
    let now = "2026-03-01T10:00:00Z";
    const service = await startService(TestRepo.create(), { clock: () => new Date(now) });
    await service.put("/tasks/old", {});
    now = "2026-03-01T23:30:00Z";
    for (let priority = 0; priority < 52; priority++) await service.put("/tasks/new", { priority });
    await onFolder(service.dataDir, "archive", "--before", "2026-03-01T12:00", join(tempDir(), "march.ndjson"));

    const { page, main, faults } = await openPage(service.url);
    const session = await page.context().newCDPSession(page);
    await session.send("Emulation.setTimezoneOverride", { timezoneId: "Asia/Tokyo" });
    await page.goto(`${service.url}/#/history?since=2026-03-01&until=2026-03-01&type=task.updated`);
    await page.reload();
    await shows(main, "Showing 50 events");
    await shows(main, "The chain verified");
    await shows(main.getByRole("note"), "march.ndjson: events 1 to 1");
    await shows(main.locator("tbody tr").first(), "2026-03-01 23:30:00 UTC");
    expect((await exported(page, "CSV")).slice(1)).toEqual(Array(52).fill(expect.stringContaining("03-01T23:30:00")));
    await page.getByRole("link", { name: "Older events" }).click();
    await shows(main, "Showing 2 events");
    await page.getByRole("link", { name: "Newer events" }).click();
    await shows(main, "Showing 50 events");
    expect(faults).toEqual([]);
  });

  it("marks a damaged event, and links it from the banner", async () => {
    const service = await startService(TestRepo.create());
    for (const id of ["a", "b", "c"]) await service.put(`/tasks/${id}`, {});
    tamper(join(service.dataDir, "deconflict.db"), `UPDATE events SET data = '{"task":' WHERE seq = 3`);

    const { page, main, faults } = await openPage(service.url, { hash: "#/history?task_id=a" });
    await main.getByRole("status").getByRole("link", { name: "event 3" }).click();
    await shows(main.locator("tbody tr").first(), "✗ damaged");
    await shows(main, "added task b");
    expect((await exported(page, "NDJSON")).map((line) => JSON.parse(line).damaged)).toEqual([
      undefined,
      undefined,
      true,
    ]);
    expect((await exported(page, "CSV"))[3]).toContain("damaged");
    expect(faults).toEqual([]);
  });

  it("says how far each check and scan looked", async () => {
    const repo = TestRepo.create();
    const commit_hash = repo.branch("agent/a", { "b.txt": "a\n" });
    repo.branch("agent/b", { "c.txt": "b\n" });
    const service = await startService(repo, { args: ["--logical=off"] });
    const { page, main, faults } = await openPage(service.url, { hash: "#/history" });
    await shows(main, "No event matches.");

    const row = (type: string) => main.getByRole("row").filter({ hasText: type });
    await service.post("/merge-gate", { topic_ref: "agent/a" });
    await service.post("/predispatch", { topic_ref: "agent/b", in_flight_refs: ["nope"] });
    await service.post("/completions", { wp_id: "a", agent: "agent-a", branch: "agent/a", commit_hash });
    await shows(row("check.merge_gate"), "Coverage: no conflict in git; names, types and tests did not run.");
    await shows(row("check.predispatch"), "not inspected: nope (unresolved_ref)");
    await shows(row("scan.completed"), "Coverage: no conflict in git or by names; types and tests did not run.");

    await page.getByLabel("Type").fill("check.merge_gate");
    await page.getByRole("button", { name: "Filter" }).click();
    await eventually(async () =>
      expect(await main.locator("tbody code").allInnerTexts()).toEqual(["check.merge_gate"]),
    );
    expect(faults).toEqual([]);
  });
});
