import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { buffer, text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { GIT_ENV, lines, tempDir } from "../support/repo.js";
import { fleet, ROOT } from "./support.js";

const TOKEN = "token-for-the-mock";
const BASIC = Buffer.from(`x-access-token:${TOKEN}`).toString("base64");
const BRANCHES = ["agent/a", "agent/b", "agent/sign", "agent/call"];

async function serveGit(repo, request, response, { pathname, search }) {
  const env = {
    ...GIT_ENV,
    GIT_PROJECT_ROOT: repo.path,
    GIT_HTTP_EXPORT_ALL: "1",
    GIT_PROTOCOL: request.headers["git-protocol"],
    PATH_INFO: pathname.replace("/team/app.git", "/.git"),
    QUERY_STRING: search.slice(1),
    REQUEST_METHOD: request.method,
    CONTENT_TYPE: request.headers["content-type"],
    HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
  };
  const { stdout } = spawnSync("git", ["http-backend"], { env, input: await buffer(request) });
  const end = stdout.indexOf("\r\n\r\n");
  response.setHeader("content-type", String(stdout.subarray(0, end)).match(/Content-Type: (.*)/)[1]);
  response.end(stdout.subarray(end + 4));
}

/** The branches of `fleet` are pull requests 1 to 4. The API gives two on a page, after its `refusals`. */
async function github() {
  const repo = fleet();
  for (const [index, branch] of BRANCHES.entries()) repo.git("update-ref", `refs/pull/${index + 1}/head`, branch);
  const state = { open: [1, 3, 4, 2], refusals: [] };
  const server = createServer((request, response) => {
    const url = new URL(request.url, "http://127.0.0.1");
    const isApi = url.pathname === "/api/repos/team/app/pulls";
    if (request.headers.authorization !== (isApi ? `Bearer ${TOKEN}` : `Basic ${BASIC}`)) response.writeHead(401).end();
    else if (!isApi) void serveGit(repo, request, response, url);
    else if (state.refusals.length > 0) response.writeHead(...(state.refusals.shift() as [number])).end();
    else {
      const end = Number(url.searchParams.get("page")) * 2;
      const pulls = state.open.slice(end - 2, end).map((number) => ({ number, base: { ref: "main" } }));
      response.writeHead(200, end < state.open.length ? { link: '<next>; rel="next"' } : {}).end(JSON.stringify(pulls));
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  async function run(event, variables = {}) {
    const [dir, scratch] = [tempDir(), tempDir()];
    writeFileSync(join(dir, "event"), JSON.stringify(event));
    const env = {
      ...GIT_ENV,
      GITHUB_SERVER_URL: origin,
      GITHUB_API_URL: `${origin}/api`,
      GITHUB_REPOSITORY: "team/app",
      GITHUB_EVENT_PATH: join(dir, "event"),
      GITHUB_STEP_SUMMARY: join(dir, "summary"),
      GITHUB_OUTPUT: join(dir, "output"),
      RUNNER_TEMP: scratch,
      INPUT_TOKEN: TOKEN,
      ...variables,
    };
    const child = spawn(process.execPath, [`${ROOT}scripts/action.mjs`], { cwd: dir, env });
    const [[status], log, stderr] = await Promise.all([once(child, "exit"), text(child.stdout), text(child.stderr)]);
    const [summary, output] = ["summary", "output"].map((name) => readFileSync(join(dir, name), "utf8"));
    expect({ stderr, left: readdirSync(scratch) }).toEqual({ stderr: "", left: [] });
    for (const secret of [TOKEN, BASIC]) expect(log + summary).not.toContain(secret);
    return { status, log, summary, output };
  }
  const pull = (number) => ({
    pull_request: { number, head: { sha: repo.sha(`refs/pull/${number}/head`) }, base: { ref: "main" } },
  });
  return { repo, state, run, pull };
}

test("a clash with a pull request on a later page is a warning, and a missing head a gap", async () => {
  const { state, run, pull } = await github();
  state.open.push(9);
  state.refusals.push([429, { "retry-after": "0" }]);
  const { status, log, summary, output } = await run(pull(1));
  expect({ status, output }).toEqual({ status: 0, output: "outcome=clean\n" });
  expect(log).toMatch(/^::warning .*file=a.txt,line=3,.*pr:1 conflicts with pr:2/m);
  expect(log).not.toMatch(/^::error/m);
  expect(summary).toContain("it clashes with 1 other open pull request");
  expect(summary).toContain("not inspected: pr:9");
});

test("a conflict with the target as it is now fails, and is told once", async () => {
  const { repo, state, run, pull } = await github();
  state.open = [1, 3];
  repo.commit({ "a.txt": lines({ 3: "landed" }) });
  const { status, log } = await run(pull(1));
  expect(status).toBe(1);
  expect(log.match(/^::\w+(?= .*file=a.txt)/gm)).toEqual(["::error"]);
});

test("a refused listing is a warning, and never 'no pull requests'", async () => {
  const { state, run, pull } = await github();
  state.refusals.push([403]);
  const { status, log, summary } = await run(pull(1));
  expect(status).toBe(0);
  expect(log).toMatch(/^::warning .*cannot list the open pull requests: status 403/m);
  expect(summary).toContain("the other open pull requests were not inspected");
});

test("the config is the target's, whatever the pull request or the job's variables say", async () => {
  const { repo, state, run, pull } = await github();
  state.open = [4];
  const lax = "rules: {signature_mismatch: off}\n";
  repo.commit({ "ci/deconflict.yaml": "repos: [{path: .., logical: block}]\n" });
  repo.git(
    "update-ref",
    "refs/pull/4/head",
    repo.branch("lax", { "ci/deconflict.yaml": lax, "cart.py": "from shop import price\n\nprice(1)\n" }),
  );
  repo.squash("agent/sign");
  const { status, log } = await run(pull(4), { INPUT_CONFIG: "./ci/deconflict.yaml", DECONFLICT_LOGICAL: "off" });
  expect(log).toMatch(/^::error .*signature_mismatch,file=cart.py/m);
  expect(status).toBe(1);
});

test("a merge group is checked against those ahead of it", async () => {
  const { repo, run } = await github();
  const base_sha = repo.sha("agent/sign");
  const head_ref = `refs/heads/gh-readonly-queue/main/pr-4-${base_sha}`;
  const event = { merge_group: { head_ref, base_sha, base_ref: "refs/heads/main" } };
  const { status, log } = await run(event, { INPUT_LOGICAL: "block" });
  expect(log).toContain("conflict: pr:4 conflicts with merge-queue");
  expect(status).toBe(1);
});

test("what cannot be inspected fails as unknown", async () => {
  const { run, pull } = await github();
  const results = await Promise.all([
    run(pull(1), { INPUT_TOKEN: "refused" }),
    run(pull(1), { INPUT_CONFIG: "none.yaml" }),
    run(pull(1), { INPUT_LOGICAL: "loud" }),
    run({}),
  ]);
  expect(results).toMatchObject(
    ["cannot fetch", "cannot read none.yaml", "'loud' is invalid", "runs on pull_request"].map((reason) => ({
      status: 2,
      output: "outcome=unknown\n",
      log: expect.stringMatching(`^::error .*unknown: .*${reason}`),
    })),
  );
});
