import { expect, it } from "vitest";
import { describeBrowser, openPage, shows, startShop } from "../support/browser.js";
import { TestRepo } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";

describeBrowser("the live dashboard", () => {
  it("shows a conflict without a reload, resolves it by keyboard, and lifts its blocks", async () => {
    const shop = await startShop();
    const { page, main, faults } = await openPage(shop.url);
    let loads = 0;
    page.on("load", () => loads++);
    await shows(main, "No open conflicts");

    await shop.play();
    await shows(main, "It waits for T9");
    const id = await shop.conflictId("signature_mismatch");
    await page.getByRole("link", { name: /calls getUser/ }).press("Enter");
    await shows(main.locator(".tree li li li"), "T10 Send a monthly statement");
    await shows(main.locator(".sides"), "getUser(id: string, org: string)");
    await shows(main.locator(".sides"), "getUser(userId)");

    const firstChoice = page.getByRole("radio").first();
    await eventually(async () => {
      await page.keyboard.press("Tab");
      expect(await firstChoice.evaluate((radio) => radio.matches(":focus"))).toBe(true);
    });
    await page.keyboard.press("ArrowDown");
    for (const text of ["lead", "A follow-up passes org"]) {
      await page.keyboard.press("Tab");
      await page.keyboard.type(text);
    }
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");

    await shows(main, "Resolved by lead: A follow-up passes org");
    await shows(main, "It blocks no task.");
    expect((await shop.get(`/conflicts/${id}`)).body).toMatchObject({ status: "resolved", resolution: "accepted" });
    expect((await shop.get("/blocks")).body.items).toEqual([]);
    await page.getByRole("link", { name: "Overview" }).press("Enter");
    await shows(main, "No task is blocked.");
    expect({ loads, faults }).toEqual({ loads: 0, faults: [] });
  });

  it("keeps what was typed, and the focus, through a live refresh", async () => {
    const shop = await startShop();
    await shop.play();
    const hash = `#/conflicts/${await shop.conflictId("signature_mismatch")}`;
    const { page, main } = await openPage(shop.url, { hash });
    await page.getByLabel("False positive").check();
    await page.getByLabel("Note").fill("Half a ");

    await shop.put("/tasks/late", { id: "late", title: "Arrived meanwhile", status: "pending", blocked_by: ["T8"] });
    await shows(main, "Arrived meanwhile");
    await page.keyboard.type("thought");
    expect(await page.getByLabel("Note").inputValue()).toBe("Half a thought");
    expect(await page.getByLabel("False positive").isChecked()).toBe(true);
  });

  it("says when the connection is lost, and catches up when the service is back", async () => {
    const repo = TestRepo.create();
    const first = await startService(repo);
    const { page, main } = await openPage(first.url);
    const banner = page.getByText("The connection is lost");
    expect(await banner.isVisible()).toBe(false);

    await first.stop();
    await banner.waitFor();
    await shows(page.locator("#live"), "Offline");

    const second = await startService(repo, { dataDir: first.dataDir, args: [`--port=${new URL(first.url).port}`] });
    const tasks = ["1", "2"].map((id) => ({ id, status: "in_progress", files: ["a.txt"] }));
    await eventually(() => second.put("/tasks", tasks));
    await banner.waitFor({ state: "hidden" });
    await shows(main, "claim_overlap");
  });
});
