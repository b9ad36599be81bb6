import { expect, test } from "vitest";
import { TestRepo } from "../support/repo.js";
import { startService } from "../support/service.js";

test("LFS pointers conflict as in git, with no word of a custom driver", async () => {
  const pointer = (digit: string) => ({
    "a.psd": `version https://git-lfs.github.com/spec/v1\noid sha256:${digit.repeat(64)}\nsize 9\n`,
  });
  const repo = TestRepo.create({ ".gitattributes": "*.psd filter=lfs diff=lfs merge=lfs -text\n", ...pointer("0") });
  repo.branch("a", pointer("a"));
  repo.commit(pointer("b"));
  const { body } = await (await startService(repo)).post("/merge-gate", { topic_ref: "a", logical: "off" });
  expect(body).toMatchObject({ conflicted_files: ["a.psd"], warnings: [] });
});

test("a repository extension that git does not know is named", async () => {
  const repo = TestRepo.create();
  repo.git("config", "core.repositoryformatversion", "1");
  repo.git("config", "extensions.fromthefuture", "true");
  await expect(startService(repo)).rejects.toThrow("fromthefuture");
});
