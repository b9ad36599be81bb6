import { expect, test, vi } from "vitest";
import { packLoose, spaceOf } from "../../src/git/shadow-space.js";
import { openRepository } from "../support/engine.js";
import { TestRepo } from "../support/repo.js";

const MOST_BYTES = 12 * 1024 * 1024;

test.for(["sha1", "sha256"])("a shadow that fills with %s objects is packed, and loses none", async (format) => {
  const repo = TestRepo.create({ file: "1" }, { init: [`--object-format=${format}`] });
  const served = repo.git("count-objects", "-v");
  const repository = await openRepository(repo, { maxShadowBytes: MOST_BYTES });
  const current = () => repository.view(async (view) => view.engine);
  const engine = await current();
  const [texts, ids] = [[], []];
  const read = async () => (await engine.objects.blobs(ids, 100)).map(String);

  for (const packs of [1, 2, 3, 4]) {
    while (spaceOf(engine.shadow).looseBytes <= MOST_BYTES / 4) {
      texts.push(`scratch ${texts.length}`);
      ids.push(engine.shadow.write("blob", Buffer.from(texts.at(-1))));
    }
    // Its size is measured only after so many merges.
    engine.merger.count += 1000;
    expect(await current()).toBe(engine);
    expect(await read()).toEqual(texts);
    await vi.waitFor(async () => {
      engine.merger.count += 1000;
      await current();
      expect(spaceOf(engine.shadow)).toMatchObject({ looseBytes: 0, packs });
    }, 20_000);
    expect(await read()).toEqual(texts);
  }
  expect(repo.git("count-objects", "-v")).toBe(served);
  await repository.close();
});

test("packing stops removing files once the repository is closing, and loses none", async () => {
  await (await openRepository(TestRepo.create())).view(async ({ engine: { shadow, objects } }) => {
    const texts = Array.from({ length: 1000 }, (_, n) => `scratch ${n}`);
    const ids = texts.map((text) => shadow.write("blob", Buffer.from(text)));
    await expect(packLoose(shadow, AbortSignal.abort())).rejects.toThrow("aborted");
    expect(spaceOf(shadow).looseBytes).toBeGreaterThan(0);
    expect((await objects.blobs(ids, 100)).map(String)).toEqual(texts);
  });
});
