import { expect, it } from "vitest";
import { describeBrowser, openPage, shows } from "../support/browser.js";
import { TestRepo } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";
import { A_EDIT, B_EDIT, collide, orders, startSwarm, TASKS, users } from "../support/swarm.js";
import { dirtyWorktrees, openConflicts } from "../support/worktrees.js";

const MARKUP = { title: "<b data-user>Bold</b> & co", path: "<i data-user>.html", code: '<img data-user src="x.png">' };

const resolveButton = (page) => page.getByRole("button", { name: "Resolve" });
const widthOf = (page) => page.evaluate("document.documentElement.scrollWidth");

async function choose(page, resolution: string, note = "") {
  await page.getByLabel(resolution).check();
  await page.getByLabel("Your name").fill("lead");
  await page.getByLabel("Note").fill(note);
}

describeBrowser("a conflict in the dashboard", () => {
  it("resolves only the lines that were read, alone or with their whole cause", async () => {
    const { repo, save } = dirtyWorktrees("a", "b", "c", "d");
    const service = await startService(repo);
    const { conflict_id } = (await openConflicts(service, 6)).find(({ refs }) => refs.includes("agent/a"));
    const { page, main } = await openPage(service.url, { hash: `#/conflicts/${conflict_id}` });
    for (const text of ["uncommitted", "from a"]) await shows(main, text);
    await choose(page, "Accepted", "First line\nSecond line");
    save("a", "second thought");
    for (const text of ["second thought", "changed since you opened", "revision 2"]) await shows(main, text);
    await resolveButton(page).click();
    await shows(main, "Nothing was resolved");
    await openConflicts(service, 6);

    await resolveButton(page).click();
    await shows(main, "Resolved by lead: First line\nSecond line");
    await resolveButton(page).waitFor({ state: "detached" });
    expect(await main.getByRole("alert").count()).toBe(0);

    await page.getByRole("navigation").getByRole("link", { name: "Conflicts" }).click();
    await shows(main, "5 conflicts, with 1 cause");
    await page.getByText("4 more with this cause").click();
    await page.getByRole("link", { name: "Resolve them together" }).click();
    await shows(main, "Open with the same cause");
    expect(await page.getByLabel("Also resolve 4 other conflicts").isChecked()).toBe(true);
    await choose(page, "Fixed");
    await resolveButton(page).click();
    for (const text of ["All 5 conflicts of this cause are resolved", "is still present"]) await shows(main, text);
  });

  it("says why a clash has gone, who decided first, and which tasks are still held", async () => {
    const chain = Array.from({ length: 20 }, (_, n) => ({
      id: `deep${n}`,
      title: "Send a monthly statement",
      blocked_by: [n === 0 ? "grandchild" : `deep${n - 1}`],
    }));
    const swarm = await startSwarm({ tasks: [...TASKS, ...chain, { id: "both", blocked_by: ["B", "D"] }] });
    const [id] = (await collide(swarm)).conflict_ids;
    await swarm.finish("C", "agent/c", orders(A_EDIT), "14:20");
    const [other] = (await swarm.finish("D", "agent/d", orders(B_EDIT), "14:25")).conflict_ids;
    const { page, main } = await openPage(swarm.service.url, { hash: `#/conflicts/${id}`, width: 380 });
    await shows(main.locator(".tree"), `Also held by ${other}`);
    const deepest = main.locator(".tree li", { hasText: "(waits for deep18)" }).last();
    expect((await deepest.boundingBox()).width).toBeGreaterThan(240);
    expect(await widthOf(page)).toBeLessThanOrEqual(380);

    await swarm.service.put("/tasks/A", { id: "A", status: "failed" });
    await shows(main, "The clash is no longer present: task A has failed.");

    const beFaster = async (route) => {
      await swarm.resolve(id);
      await route.continue();
    };
    await page.route("**/resolve", beFaster, { times: 1 });
    await choose(page, "False positive", "My long reasoning");
    await resolveButton(page).click();
    await shows(main, "Your decision was not recorded: dana has already resolved this conflict as fixed.");
    expect(await page.getByLabel("Note").inputValue()).toBe("My long reasoning");

    await shows(main.locator(".still-held"), other);
    expect(await main.locator(".still-held strong").allInnerTexts()).toEqual(["both"]);
    expect(await main.locator(".freed strong").count()).toBe(22);
    await shows(main.locator(".timeline"), "Still held by another conflict: both");
    const [{ data }] = await swarm.events("task.unblocked");
    expect(data.still_blocked_wp_ids).toEqual(["both"]);
    expect(data.unblocked_wp_ids).toEqual(["both", ...data.freed_wp_ids]);
  });

  it("names all of 25 files, shows HTML as text, and finds the conflict by what a person types", async () => {
    const paths = [MARKUP.path, ...Array.from({ length: 24 }, (_, n) => `src/m${n}.ts`)];
    const all = (text: string) => Object.fromEntries(paths.map((path) => [path, `// ${text}\n`]));
    const tasks = [{ id: "A" }, { id: "B" }, { id: "next", title: MARKUP.title, blocked_by: ["A"] }];
    const swarm = await startSwarm({ repo: TestRepo.create(all("base")), tasks });
    for (const id of ["A", "B"]) await swarm.finish(id, `agent/${id}`, all(`${MARKUP.code} ${id}`), "14:00");

    const found = async (query) => (await swarm.items(`/conflicts?${new URLSearchParams(query)}`)).length;
    for (const path of ["m0.ts", "src/", "./src/m0.ts:1", "src/m0.ts ", "src/m0.ts"])
      expect(await found({ path, repo: "app", status: "all" }), path).toBe(1);
    for (const task of ["next", "A", "next "]) expect(await found({ task }), task).toBe(1);
    for (const query of [{ path: "0.ts" }, { path: "%" }, { task: "nex" }, { file: "m0.ts" }, { task_id: "next" }])
      expect(await found(query), JSON.stringify(query)).toBe(0);

    const { page, main, faults } = await openPage(swarm.service.url, { hash: "#/conflicts?task_id=x", width: 380 });
    await shows(main, "No conflict matches.");
    await page.getByLabel("Task").fill("next ");
    await page.getByRole("textbox", { name: "File" }).fill("./src/m0.ts:1");
    await page.getByRole("button", { name: "Filter" }).click();
    await main.getByRole("link", { name: MARKUP.path }).click();
    for (const text of [...Object.values(MARKUP), "No lines are quoted for 5 files"]) await shows(main, text);
    const text = await main.innerText();
    expect(paths.filter((path) => !text.includes(path))).toEqual([]);
    expect(await page.locator("[data-user]").count()).toBe(0);
    expect(await widthOf(page)).toBeLessThanOrEqual(380);

    swarm.repo.squash("agent/A");
    await eventually(async () => expect((await swarm.service.get("/tasks/A")).body.landed).toBe(true));
    await page.reload();
    await shows(main, "A (landed), B");
    expect(faults).toEqual([]);
  });

  it("says whose lines they are on a shared branch, and counts and pages the list", async () => {
    const swarm = await startSwarm();
    await swarm.finish("A", "shared", users(A_EDIT), "14:00");
    const [id] = (await swarm.finish("B", "shared", users(B_EDIT), "14:15")).conflict_ids;
    const { page, main } = await openPage(swarm.service.url, { hash: `#/conflicts/${id}` });
    await shows(main.locator("figure", { hasText: "page_size = 50" }), "Task A by agent-a");
    await shows(main.locator("figure", { hasText: "page_size = 200" }), "Task B by agent-b");

    const pairs = Array.from({ length: 104 }, (_, n) => ({
      id: `t${n}`,
      status: "in_progress",
      files: [`f${n >> 1}`],
    }));
    await swarm.service.put("/tasks", pairs);
    await page.goto(`${swarm.service.url}/#/conflicts?type=claim`);
    await shows(main, "50 of 52 conflicts");
    await page.getByRole("link", { name: "Older conflicts" }).click();
    await shows(main, "2 of 52 conflicts");
    await page.getByRole("link", { name: "Newer conflicts" }).click();
    await shows(main, "50 of 52 conflicts");
    await page.goto(`${swarm.service.url}/#/conflicts/cf-none`);
    await shows(main, "No conflict has this id.");
  });
});
