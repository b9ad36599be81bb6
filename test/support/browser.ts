import { join } from "node:path";
import { type Browser, chromium, type Locator } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished } from "vitest";
import { buildRepository } from "../../demo/repository.mjs";
import { play } from "../../demo/story.mjs";
import { adviceFor, CHROMIUM, find, IN_CI } from "../../scripts/programs.mjs";
import { TestRepo, tempDir } from "./repo.js";
import { eventually, startService } from "./service.js";

const program = find(CHROMIUM);
if (!program && IN_CI) throw new Error(adviceFor(CHROMIUM));
if (!program) console.warn(`SKIPPING the browser tests: ${adviceFor(CHROMIUM)}`);

let browser: Browser;

/** `describe`, for tests that need a browser. They share one process. */
export function describeBrowser(name: string, tests: () => void) {
  describe.skipIf(!program)(name, () => {
    beforeAll(async () => {
      browser = await chromium.launch({ executablePath: program });
    });
    afterAll(() => browser?.close());
    tests();
  });
}

/** A fresh tab on the dashboard, once it is live. `faults` gains its errors, policy violations and foreign requests. */
export async function openPage(url: string, { hash = "", width = 1280, token = "" } = {}) {
  const context = await browser.newContext({ viewport: { width, height: 800 } });
  onTestFinished(() => context.close());
  const page = await context.newPage();
  const faults: string[] = [];
  // Chromium reports a violation of the content security policy as a console error.
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on(
    "request",
    (request) =>
      !request.url().startsWith(`${url}/`) &&
      !request.url().startsWith("blob:") &&
      faults.push(`left for ${request.url()}`),
  );
  await page.goto(`${url}/${hash}`);
  if (token) {
    await page.getByLabel("Token").fill(token);
    await page.getByRole("button", { name: "Sign in" }).click();
  }
  await shows(page.locator("#live"), "Live");
  return { page, faults, main: page.getByRole("main") };
}

export function shows(part: Locator, text: string) {
  return eventually(async () => expect(await part.innerText()).toContain(text));
}

/** The service on the demo's repository, before the story. */
export async function startShop() {
  const repo = new TestRepo(buildRepository(join(tempDir(), "shop")));
  const service = await startService(repo);
  const conflictId = async (rule: string): Promise<string> =>
    (await service.get("/conflicts")).body.items.find((conflict) => conflict.rule === rule).conflict_id;
  return { ...service, conflictId, play: () => play(service.url, repo.path) };
}
