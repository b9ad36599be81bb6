import { expect, onTestFinished, test, vi } from "vitest";
import { Fleet } from "../../src/app/fleet/fleet.js";
import { LIMITS } from "../../src/model/limits.js";
import { TestRepo } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";

const ROUTES = [
  ["/matrix", "matrix"],
  ["/merge-train", "train"],
  ["/plan", "plan"],
] as const;

test.each(ROUTES)("%s takes no body, and refuses an unknown key, repository or size", async (path) => {
  const service = await startService(TestRepo.create());
  expect((await service.post(path)).status).toBe(200);
  expect((await service.post(path, { ref: [] })).body).toMatchObject({ status: 400, field: "ref" });
  expect((await service.post(`${path}?repo=other`)).status).toBe(404);
  expect((await service.post(path, { repo: "x".repeat(LIMITS.bodyBytes) })).status).toBe(413);
});

test.each(ROUTES)("%s tells the service when its client leaves", async (path, method) => {
  const service = await startService();
  const spy = vi.spyOn(Fleet.prototype, method).mockReturnValue(new Promise<never>(() => {}));
  onTestFinished(() => spy.mockRestore());
  const client = new AbortController();
  const sent = fetch(service.url + path, { method: "POST", body: "{}", signal: client.signal });
  await eventually(() => expect(spy.mock.lastCall?.[1].aborted).toBe(false));
  client.abort();
  await expect(sent).rejects.toThrow();
  await eventually(() => expect(spy.mock.lastCall?.[1].aborted).toBe(true));
});
