import { once } from "node:events";
import { createServer, request } from "node:http";
import { expect, it, onTestFinished } from "vitest";
import { describeBrowser, openPage, shows } from "../support/browser.js";
import { TestRepo } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";
import { createProject, edit } from "../support/watching.js";

/** Tasks that overlap in pairs, each pair in a file of its own. */
const overlapping = (pairs: number) =>
  Array.from({ length: 2 * pairs }, (_, id) => ({ id: `T${id}`, status: "in_progress", files: [`f${id >> 1}.txt`] }));

/** Serves `url` below `/team/deconflict`, and nothing else. */
async function behindPrefix(url: string) {
  const prefix = "/team/deconflict";
  const proxy = createServer((asked, answer) => {
    if (!asked.url.startsWith(`${prefix}/`)) return answer.writeHead(404).end();
    const { method, headers } = asked;
    const passed = request(url + asked.url.slice(prefix.length), { method, headers }, (response) =>
      response.pipe(answer.writeHead(response.statusCode, response.headers)),
    );
    asked.pipe(passed.on("error", () => answer.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close().closeAllConnections());
  return `http://127.0.0.1:${proxy.address().port}${prefix}`;
}

describeBrowser("every view", () => {
  it("stays live in eight tabs", async () => {
    const service = await startService(TestRepo.create());
    const { page } = await openPage(service.url, { hash: "#/conflicts" });
    const tabs = [page];
    while (tabs.length < 8) {
      tabs.push(await page.context().newPage());
      await tabs.at(-1).goto(page.url());
    }
    await service.put("/tasks", overlapping(1));
    for (const tab of tabs) await shows(tab.getByRole("main"), "f0.txt");
  });

  it("leaves the reader's selection, focus and place alone as events arrive, and after Back", async () => {
    const service = await startService(TestRepo.create());
    await service.put("/tasks", overlapping(30));
    const { page, main } = await openPage(service.url, { hash: "#/conflicts" });
    const name = await main.getByRole("link", { name: /\.txt/ }).nth(20).innerText();
    const link = main.getByRole("link", { name, exact: true });
    await link.focus();
    await link.selectText();
    const reading = () =>
      link.evaluate((element) => [
        element.matches(":focus"),
        String(getSelection()),
        Math.round(element.getBoundingClientRect().top / 4),
      ]);
    const before = await reading();
    expect(await page.evaluate(() => scrollY)).toBeGreaterThan(0);
    await service.put("/tasks", overlapping(32));
    await shows(main, "f31.txt");
    expect(await reading()).toEqual(before);

    const place = await page.evaluate(() => scrollY);
    await link.press("Enter");
    await shows(main, "Timeline");
    await page.goBack();
    await eventually(async () => expect(await page.evaluate(() => scrollY)).toBe(place));
  });

  it("says when a refresh fails or hangs, and tries again", async () => {
    const service = await startService(TestRepo.create());
    const { page, main } = await openPage(service.url, { hash: "#/conflicts" });
    const lists = (url: URL) => url.pathname === "/conflicts";
    await page.route(lists, (route) => route.abort());
    await service.put("/tasks", overlapping(1));
    await shows(main, "cannot be reached");
    await shows(page.locator("#live"), "Out of date");

    await page.evaluate(() => {
      const timeout = AbortSignal.timeout;
      AbortSignal.timeout = (ms) => timeout.call(AbortSignal, ms / 10);
    });
    await page.route(lists, () => {});
    await shows(main, "did not answer in time");
    await page.unrouteAll({ behavior: "ignoreErrors" });
    await shows(main, "f0.txt");
    await shows(page.locator("#live"), "Live");
    expect(await main.getByRole("alert").count()).toBe(0);
  });

  it("works behind a path prefix, on a mirrored repository, and so do the API docs", async () => {
    const repo = createProject();
    for (const name of ["agent/a", "agent/b"]) repo.branch(name, edit({ 5: name }));
    const service = await startService(undefined, {
      args: ["--repo", `shop=file://${repo.path}`, "--watch", "agent/*"],
    });
    const url = await behindPrefix(service.url);
    await eventually(async () => expect((await service.get("/conflicts")).body.items).toHaveLength(1));
    const { page, main, faults } = await openPage(url);
    for (const [tab, text] of Object.entries({
      Work: "agent/b",
      Fleet: "agent/a",
      History: "conflict.detected",
      Conflicts: "a.txt",
    })) {
      await page.getByRole("navigation").getByRole("link", { name: tab }).click();
      await shows(main, text);
    }

    await page.goto(`${url}/docs/`);
    await page.getByText("Audit a repository").click();
    await page.getByRole("button", { name: "Try it out" }).click();
    const answered = page.waitForResponse(`${url}/scans`);
    await page.getByRole("button", { name: "Execute" }).click();
    expect((await answered).status()).toBe(200);
    expect(faults).toEqual([]);
  });
});
