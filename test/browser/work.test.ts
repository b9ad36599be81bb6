import { expect, it } from "vitest";
import { describeBrowser, openPage, shows } from "../support/browser.js";
import { eventually, startService } from "../support/service.js";
import { dirtyWorktrees, openConflicts } from "../support/worktrees.js";

async function decide(page, resolution: string) {
  await page.getByLabel(resolution).check();
  await page.getByLabel("Your name").fill("lead");
  await page.getByRole("button", { name: "Resolve" }).click();
}

describeBrowser("watched work in the dashboard", () => {
  it("lists the work, follows it without an event, and filters it", async () => {
    const { repo, trees } = dirtyWorktrees("a", "b");
    const service = await startService(repo);
    await service.put("/tasks", [{ id: "T7", status: "in_progress", owner: "ada", branch: "agent/a" }]);
    const { page, main, faults } = await openPage(service.url, { hash: "#/work", width: 375 });
    const row = main.getByRole("row").filter({ hasText: "agent/a" });
    for (const text of ["uncommitted", "T7", "ada", "1 file", "1 conflict"]) await shows(row, text);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(375);
    trees.a.write({ "new.txt": "new\n" });
    await shows(row, "2 files");

    await row.getByRole("link", { name: "1 conflict" }).click();
    for (const text of ["uncommitted", "from a", "from b"]) await shows(main, text);
    await page.goBack();
    trees.a.commit({});
    repo.squash("agent/a");
    await page.getByLabel("State").selectOption("landed");
    await page.getByRole("button", { name: "Filter" }).click();
    await shows(row, "landed");
    expect(faults).toEqual([]);
  });

  it("says which task of a conflict has landed", async () => {
    const { repo, trees } = dirtyWorktrees("a", "b");
    const service = await startService(repo);
    await service.put("/tasks", [{ id: "a" }, { id: "b" }]);
    for (const id of ["a", "b"]) {
      await service.post("/completions", {
        wp_id: id,
        agent: id,
        branch: `agent/${id}`,
        commit_hash: trees[id].commit({}),
      });
    }
    const [{ conflict_id }] = await openConflicts(service, 1);
    repo.squash("agent/a");
    await eventually(async () => expect((await service.get("/tasks/a")).body.landed).toBe(true));
    const { main } = await openPage(service.url, { hash: `#/conflicts/${conflict_id}` });
    await shows(main, "a (landed), b");
  });

  it("shows one cause as one row, and resolves it at once", async () => {
    const service = await startService(dirtyWorktrees("a", "b", "c").repo);
    const { page, main, faults } = await openPage(service.url);
    await shows(main, "2 more with this cause");
    await page.getByRole("navigation").getByRole("link", { name: "Conflicts" }).click();
    await page.getByRole("button", { name: "Filter" }).waitFor();
    await shows(main, "uncommitted");
    expect(await main.locator("tbody tr").count()).toBe(1);
    await page.getByText("2 more with this cause").click();
    await page.getByRole("link", { name: "Resolve them together" }).click();
    await shows(main, "Open with the same cause");
    expect(await page.getByLabel("Also resolve 2 other conflicts").isChecked()).toBe(true);

    await decide(page, "Fixed");
    for (const text of ["All 3 conflicts of this cause are resolved", "is still present"]) await shows(main, text);
    await openConflicts(service, 0);
    expect(faults).toEqual([]);
  });

  it("resolves only the lines that were drawn, and only that conflict unless asked", async () => {
    const { repo, save } = dirtyWorktrees("a", "b", "c");
    const service = await startService(repo);
    const { conflict_id } = (await openConflicts(service, 3)).find(({ refs }) => refs.includes("agent/a"));
    const { page, main } = await openPage(service.url, { hash: `#/conflicts/${conflict_id}` });
    await shows(main, "from a");
    save("a", "second thought");
    for (const text of ["second thought", "changed since you opened", "lines changed (revision 2)"])
      await shows(main, text);

    const saveOnTheWay = (route) => {
      save("a", "third thought");
      return route.continue();
    };
    await page.route("**/resolve", saveOnTheWay, { times: 1 });
    await decide(page, "Accepted");
    for (const text of ["Nothing was resolved", "third thought"]) await shows(main, text);
    await openConflicts(service, 3);

    await page.getByRole("button", { name: "Resolve" }).click();
    await shows(main, "Resolved by lead");
    await openConflicts(service, 2);
  });
});
