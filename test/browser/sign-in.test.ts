import { expect, it } from "vitest";
import { describeBrowser, openPage, shows } from "../support/browser.js";
import { startService } from "../support/service.js";
import { collide, startSwarm } from "../support/swarm.js";

describeBrowser("the dashboard with tokens", () => {
  it("asks for one, and lets only a reviewer resolve", async () => {
    const swarm = await startSwarm();
    const [id] = (await collide(swarm)).conflict_ids;
    await swarm.service.stop();
    const args = ["--token", "reader:viewer:one", "--token", "reviewer:lead:two"];
    const { url } = await startService(swarm.repo, { args, dataDir: swarm.service.dataDir });
    for (const [token, answer] of [
      ["one", "needs the reviewer role"],
      ["two", "Resolved by lead"],
    ]) {
      const { page, main } = await openPage(url, { hash: `#/conflicts/${id}`, token });
      await page.getByLabel(/^Fixed/).check();
      await page.getByRole("button", { name: "Resolve" }).click();
      await shows(main, answer);
      expect(page.url()).not.toContain(token);
    }
  });
});
