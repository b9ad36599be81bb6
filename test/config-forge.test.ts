import { describe, expect, test } from "vitest";
import { forgeOf, readForge, withForgeLogin } from "../src/config/forge.js";
import { parseRemoteUrl } from "../src/model/remote-url.js";

const SECRET = "ghp_s3cretS3cret";

function settingsOf(map: object, url?: string, { isTrusted = true, env = {} } = {}) {
  return forgeOf(readForge(map), url === undefined ? undefined : parseRemoteUrl(url), isTrusted, env);
}

function errorOf(attempt: () => unknown) {
  try {
    attempt();
  } catch (error) {
    expect(error.message).not.toContain(SECRET);
    return error;
  }
  throw new Error("it was accepted");
}

describe("the forge map", () => {
  test("writes nothing and verifies no fork by default", () => {
    expect(readForge({ kind: "GitHub" })).toEqual({ kind: "github", report: [], verifyForks: false });
  });

  test("takes keys with dashes, and one report without a list", () => {
    const map = { kind: "gitea", "api-url": "https://git.test/api/v1/", report: "status", "verify-forks": "true" };
    expect(readForge(map)).toMatchObject({ apiUrl: "https://git.test/api/v1", report: ["status"], verifyForks: true });
  });

  test.each([
    [{ kind: undefined }, "forge.kind: expected one of github, gitlab, gitea"],
    [{ kind: SECRET }, "forge.kind"],
    [{ token: SECRET }, "unknown key 'token'"],
    [{ [SECRET]: null }, "unknown key;"],
    [{ project: SECRET }, "forge.project"],
    [{ project: "acme/.." }, "forge.project"],
    [{ project: "acme/team/shop" }, "forge.project"],
    [{ api_url: `https://me:${SECRET}@git.test` }, "forge.api_url"],
    [{ token_env: `$${SECRET}` }, "forge.token_env"],
    [{ report: ["status", SECRET] }, "forge.report"],
    [{ verify_forks: SECRET }, "forge.verify_forks"],
  ])("refuses %j", (map, message) => {
    expect(errorOf(() => readForge({ kind: "github", ...map })).message).toContain(message);
  });

  test("must be a map", () => {
    expect(errorOf(() => readForge(SECRET)).message).toContain("expected a map");
  });
});

describe("defaults from the URL", () => {
  test.each([
    ["github", `https://me:${SECRET}@github.com/acme/shop.git`, "https://api.github.com", "acme/shop"],
    ["github", "git@GitHub.com:acme/shop.git", "https://api.github.com", "acme/shop"],
    ["github", "ssh://git@ssh.github.com:443/acme/shop", "https://api.github.com", "acme/shop"],
    ["github", "https://git.test:8443/acme/shop/", "https://git.test:8443/api/v3", "acme/shop"],
    ["github", "acme@acme.ghe.com:acme/shop.git", "https://api.acme.ghe.com", "acme/shop"],
    ["gitlab", "git@gitlab.com:acme/team/shop.git", "https://gitlab.com/api/v4", "acme/team/shop"],
    ["gitlab", "ssh://git@git.test:2222/acme/shop.git", "https://git.test/api/v4", "acme/shop"],
    ["gitea", "http://git.test:3000/code/acme/shop.git", "http://git.test:3000/code/api/v1", "acme/shop"],
  ])("%s at %s", (kind, url, apiUrl, project) => {
    expect(settingsOf({ kind }, url)).toMatchObject({ apiUrl, project });
  });

  test("a GitLab's folder is not a group", () => {
    const map = { kind: "gitlab", api_url: "https://git.test/code/api/v4" };
    expect(settingsOf(map, "https://git.test/code/acme/shop.git").project).toBe("acme/shop");
  });

  test("a clone's origin chooses no host but the forge's public one", () => {
    const fromOrigin = (url, map = {}) => settingsOf({ kind: "github", ...map }, url, { isTrusted: false });
    expect(fromOrigin("git@github.com:acme/shop.git").apiUrl).toBe("https://api.github.com");
    expect(fromOrigin("http://github.com:81/acme/shop.git").apiUrl).toBe("https://api.github.com");
    for (const host of ["git.test", "github.com.git.test", "gitlab.com", "other.ghe.com"]) {
      const error = errorOf(() => fromOrigin(`https://${host}/acme/shop.git`));
      expect(error).toMatchObject({ code: "startup", message: expect.stringContaining("forge.api_url") });
    }
    expect(fromOrigin("git@git.test:acme/shop", { api_url: "https://git.test/api/v3" }).project).toBe("acme/shop");
  });

  test.each([undefined, "file:///srv/acme/shop.git"])("%s gives none", (url) => {
    expect(errorOf(() => settingsOf({ kind: "gitea" }, url)).message).toContain("forge.api_url");
    const map = { kind: "gitea", api_url: "https://git.test/api/v1" };
    expect(errorOf(() => settingsOf(map, url)).message).toContain("forge.project");
  });
});

describe("secrets", () => {
  const read = (map, env) => settingsOf({ kind: "github", ...map }, "https://github.com/acme/shop", { env });

  test("lose the white space around them", () => {
    const settings = read({ token_env: "A", webhook_secret_env: "B" }, { A: `${SECRET}\n`, B: " two words " });
    expect(settings).toMatchObject({ token: SECRET, webhookSecret: "two words" });
  });

  test.each([
    [{ token_env: "TOKEN" }, {}, "TOKEN is not set"],
    [{ webhook_secret_env: "HOOK" }, { HOOK: " " }, "HOOK is not set, or is empty"],
    [{ token_env: SECRET }, {}, "the variable that it names is not set"],
    [{ token_env: "TOKEN" }, { TOKEN: `${SECRET}\nmore` }, "printable ASCII"],
    [{ report: ["comment"] }, {}, "needs a token"],
  ])("stop the start for %j", (map, env, message) => {
    expect(errorOf(() => read(map, env))).toMatchObject({ code: "startup", message: expect.stringContaining(message) });
  });
});

describe("git's login", () => {
  const forgeAt = (api_url) =>
    settingsOf({ kind: "github", project: "acme/shop", api_url, token_env: "A" }, undefined, { env: { A: SECRET } });

  test.each([
    ["https://github.com/acme/shop.git", "https://api.github.com"],
    ["http://git.test:3000/acme/shop.git", "http://git.test:3000/api/v3"],
  ])("is the token for %s", (url, api) => {
    const login = { user: "x-access-token", password: SECRET };
    expect(withForgeLogin(parseRemoteUrl(url), forgeAt(api))).toEqual({
      shown: url,
      address: url,
      login,
      secrets: [SECRET],
    });
  });

  test.each([
    "https://git.test/acme/shop.git",
    "http://github.com/acme/shop.git",
    "https://github.com:8443/acme/shop.git",
    "https://me:own@github.com/acme/shop.git",
    "https://own@github.com/acme/shop.git",
    "git@github.com:acme/shop.git",
  ])("is left alone for %s", (url) => {
    const remote = parseRemoteUrl(url);
    expect(withForgeLogin(remote, forgeAt("https://api.github.com"))).toBe(remote);
  });
});
