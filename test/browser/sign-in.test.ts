import { expect, it } from "vitest";
import { describeBrowser, openPage, shows } from "../support/browser.js";
import { eventually, startService } from "../support/service.js";
import { collide, startSwarm } from "../support/swarm.js";

describeBrowser("the dashboard with tokens", () => {
  it("says who is signed in, offers what their role allows, and asks again when the token is of no use", async () => {
    const swarm = await startSwarm();
    const [id] = (await collide(swarm)).conflict_ids;
    await swarm.service.stop();
    const serve = (secret: string, port = "0") =>
      startService(swarm.repo, {
        args: ["--token", "reader:viewer:one", "--token", `reviewer:lead:${secret}`, `--port=${port}`],
        dataDir: swarm.service.dataDir,
      });
    const first = await serve("two");
    expect((await first.get("/me", { Authorization: "Bearer one" })).body).toEqual({ name: "viewer", role: "reader" });
    const { page, main } = await openPage(first.url, { hash: `#/conflicts/${id}`, token: "one" });
    async function signIn(token: string) {
      await page.getByLabel("Token").fill(token);
      await page.getByRole("button", { name: "Sign in" }).click();
    }
    await shows(page.locator("#me"), "viewer (reader)");
    await shows(main, "needs the reviewer role");
    expect(await page.getByRole("button", { name: "Resolve" }).count()).toBe(0);

    await page.getByRole("button", { name: "Sign out" }).click();
    await signIn("“два”");
    await shows(main, "not accepted");
    await page.reload();
    await shows(main, "not accepted");
    await signIn("two");
    await page.getByLabel(/^Fixed/).check();
    await page.getByLabel("Note").fill("Half a thought");

    await first.stop();
    await serve("three", new URL(first.url).port);
    await shows(main, "not accepted");
    await signIn("three");
    await eventually(async () => expect(await page.getByLabel("Note").isVisible()).toBe(true));
    expect(await page.getByLabel("Note").inputValue()).toBe("Half a thought");
    await page.getByRole("button", { name: "Resolve" }).click();
    await shows(main, "Resolved by lead");
    expect(page.url()).not.toContain("three");
  });
});
