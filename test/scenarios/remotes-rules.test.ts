import { setImmediate as nextTurn } from "node:timers/promises";
import { describe, expect, it, vi } from "vitest";
import { Remote } from "../../src/git/mirror-fetcher.js";
import type { MirrorSettings } from "../../src/git/mirror-git.js";
import { parseRemoteUrl, withoutSecrets } from "../../src/model/remote-url.js";
import { tempDir } from "../support/repo.js";
import { configFrom } from "../support/service.js";

const load = (...repos: string[]) =>
  configFrom(
    repos.map((repo) => `--repo=${repo}`),
    {},
    tempDir(),
  );

describe("a repository's URL", () => {
  it.each([
    ["https://bot:hunter2@git.invalid/team/app.git", "app"],
    ["ssh://git@git.invalid:2222/team/app/", "app"],
    ["git@git.invalid:app.git", "app"],
    ["file:///srv/app/.git", "app"],
    ["web=git://git.invalid/app", "web"],
  ])("%s is named %s", async (written, name) => {
    const [repo] = (await load(written)).repos;
    expect(repo).toMatchObject({ name, url: written.replace("web=", "") });
    expect(repo?.path).toBeUndefined();
  });

  it.each([
    [["ftp://bot:hunter2@git.invalid/app"], "cannot fetch over ftp"],
    [["https://bot:12/hunter2@git.invalid/app"], "percent-encode"],
    [["ssh://bot:hunter2@git.invalid/app"], "takes no password"],
    [["bot:hunter2@git.invalid:app"], "expected a URL"],
    [["ext::hunter2"], "expected a URL"],
    [["https://hunter2@git.invalid/a/app", "https://bot:hunter2@git.invalid/b/app"], "both named 'app'"],
  ])("%j is refused without its password", async (written, cause) => {
    const { message } = await load(...written).catch((error) => error);
    expect(message).toContain(cause);
    expect(message).not.toContain("hunter2");
  });

  it("hides a token that stands for the user", () => {
    const url = parseRemoteUrl("https://hunter2@git.invalid/app");
    expect(withoutSecrets("no password for 'https://hunter2@git.invalid' (hunter2)", url)).toBe(
      "no password for 'https://git.invalid' (***)",
    );
  });
});

/** Each fetch lasts until the test ends it. */
function heldRemote() {
  const fetches: (() => void)[] = [];
  const fetch = () => new Promise<void>((resolve) => fetches.push(resolve));
  const settings = { url: parseRemoteUrl("file:///app") } as MirrorSettings;
  return {
    fetches,
    remote: new Remote("app", { settings, fetch, fetchedAt: new Date(), async collect() {}, stop() {} }),
  };
}

describe("fetches", () => {
  it("are shared, but never one that began before the gate asked", async () => {
    const { remote, fetches } = heldRemote();
    const first = remote.refresh();
    await nextTurn();
    const answered = vi.fn();
    const later = Array.from({ length: 20 }, () => remote.refresh().then(answered));
    fetches[0]?.();
    await first;
    await nextTurn();
    expect(answered).not.toHaveBeenCalled();
    fetches[1]?.();
    await Promise.all(later);
    expect(fetches).toHaveLength(2);
  });

  it("are shared by all who look for unknown names", async () => {
    const { remote, fetches } = heldRemote();
    const seeking = Array.from({ length: 20 }, () => remote.seek());
    await vi.waitFor(() => expect(fetches).toHaveLength(1));
    fetches[0]?.();
    await Promise.all(seeking);
    expect(fetches).toHaveLength(1);
  });
});
