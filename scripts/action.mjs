// What action.yml runs. A pull request's commits are only ever objects in a scratch bare repository.
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, posix } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { reportToGithub } from "../dist/adapters/cli/formats/github.js";
import { gravestFirst, reportOf } from "../dist/adapters/cli/formats/report.js";
import { counted, EXIT } from "../dist/adapters/cli/terminal.js";
import { coverageOfAnswer } from "../dist/model/coverage-text.js";
import { LIMITS } from "../dist/model/limits.js";

const MAIN = fileURLToPath(new URL("../dist/main.js", import.meta.url));
const PAGE_SIZE = 100;
const ATTEMPTS = 3;
const LONGEST_WAIT_SECONDS = 60;
const REQUEST_MS = 30_000;
const COMMAND_MS = 20 * 60_000;

const { INPUT_TOKEN: token = "", INPUT_CONFIG: configPath, INPUT_LOGICAL: logical, ...env } = process.env;
/** An earlier step's DECONFLICT_CONFIG could name a file of the pull request, and its GIT_DIR another repository. */
const childEnv = Object.fromEntries(
  Object.entries(env).filter(([name]) => !/^(DECONFLICT_|GIT_(DIR|WORK_TREE)$)/.test(name)),
);

const headRef = (number) => `refs/pull/${number}/head`;
const nameOf = (number) => `pr:${number}`;

function candidateOf({ pull_request: pull, merge_group: group }) {
  if (pull) return { number: pull.number, head: pull.head.sha, target: pull.base.ref };
  if (!group) throw new Error("this action runs on pull_request, pull_request_target and merge_group");
  const [, number] = group.head_ref.match(/\/pr-(\d+)-[0-9a-f]+$/) ?? [];
  if (!number) throw new Error(`cannot tell which pull request ${group.head_ref} is for`);
  // The group's own commit is already merged, and so would hide what clashes with those ahead in the queue.
  return { number, head: headRef(number), target: group.base_ref.replace(/^refs\/heads\//, ""), ahead: group.base_sha };
}

function run(cwd, command, args, { input, env: more } = {}) {
  const options = { cwd, input, env: { ...childEnv, ...more }, maxBuffer: 2 ** 29, timeout: COMMAND_MS };
  const { status, stdout, stderr, error } = spawnSync(command, args, options);
  return { status, stdout, reason: error?.message ?? String(stderr).trim() };
}

function git(dir, doing, args, options) {
  const { status, stdout, reason } = run(dir, "git", args, options);
  if (status !== 0) throw new Error(`cannot ${doing}: ${reason}`);
  return stdout;
}

/** The token is in git's environment, and only for the repository's own URL. */
function remote() {
  const url = `${env.GITHUB_SERVER_URL}/${env.GITHUB_REPOSITORY}.git`;
  const header = `Authorization: Basic ${Buffer.from(`x-access-token:${token}`).toString("base64")}`;
  const settings = [["http.followRedirects", "false"], ...(token ? [[`http.${url}.extraHeader`, header]] : [])];
  const variables = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return { url, env: { ...Object.fromEntries(variables), GIT_CONFIG_COUNT: settings.length, GIT_TERMINAL_PROMPT: 0 } };
}

function fetchRefs(dir, doing, refspecs) {
  const { url, env } = remote();
  const args = ["fetch", "--quiet", "--no-tags", "--no-auto-gc", "--no-recurse-submodules", "--stdin", "--", url];
  if (refspecs.length > 0) git(dir, doing, args, { env, input: `${refspecs.join("\n")}\n` });
}

/** One missing head fails a whole fetch. It is then left for the check to report as a gap. */
function fetchHeads(dir, numbers) {
  const doing = "fetch the other pull requests";
  const fetchAll = (refs) =>
    fetchRefs(
      dir,
      doing,
      refs.map((ref) => `+${ref}:${ref}`),
    );
  try {
    fetchAll(numbers.map(headRef));
  } catch {
    const { url, env } = remote();
    const present = new Set(String(git(dir, doing, ["ls-remote", "--", url, headRef("*")], { env })).split(/\s/));
    fetchAll(numbers.map(headRef).filter((ref) => present.has(ref)));
  }
}

async function get(url) {
  const headers = { accept: "application/vnd.github+json", ...(token && { authorization: `Bearer ${token}` }) };
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(url, { headers, redirect: "error", signal: AbortSignal.timeout(REQUEST_MS) });
    if (response.ok) return response;
    await response.body?.cancel();
    const seconds = Number(response.headers.get("retry-after") ?? (response.status >= 500 ? attempt : Number.NaN));
    if (attempt === ATTEMPTS || !(seconds <= LONGEST_WAIT_SECONDS)) throw new Error(`status ${response.status}`);
    await sleep(seconds * 1000);
  }
}

/** Oldest first, so that one opened meanwhile moves no other to another page. No URL is taken from an answer. */
async function listOpen(target) {
  const numbers = new Set();
  try {
    for (let page = 1; page <= LIMITS.refs / PAGE_SIZE; page++) {
      const query = { state: "open", base: target, sort: "created", direction: "asc", per_page: PAGE_SIZE, page };
      const path = `repos/${env.GITHUB_REPOSITORY}/pulls?${new URLSearchParams(query)}`;
      const response = await get(`${env.GITHUB_API_URL}/${path}`);
      for (const { number, base } of await response.json()) {
        if (!Number.isSafeInteger(number)) throw new Error("one has no number");
        if (base.ref === target) numbers.add(number);
      }
      if (!response.headers.get("link")?.includes('rel="next"')) return [...numbers];
    }
    throw new Error(`there are more than ${LIMITS.refs}`);
  } catch (error) {
    throw new Error(`cannot list the open pull requests: ${error.cause?.message ?? error.message}`);
  }
}

/** The file keeps its path, so that a `repos` entry in it still names the repository. */
function copyConfig(dir, branch) {
  const path = posix.normalize(configPath);
  if (/^(\/|\.\.(\/|$))/.test(path)) throw new Error(`the config file ${path} is not a path inside the repository`);
  const text = git(dir, `read ${path} from ${branch}`, ["cat-file", "blob", `refs/remotes/${branch}:${path}`]);
  mkdirSync(dirname(join(dir, path)), { recursive: true });
  writeFileSync(join(dir, path), text, { flag: "wx" });
  return join(dir, path);
}

function check(dir, args) {
  const options = { env: { DECONFLICT_MERGE_LIKE: "github" } };
  const { stdout, reason } = run(dir, process.execPath, [MAIN, "check", "--json", ...args], options);
  try {
    return JSON.parse(stdout);
  } catch {
    throw new Error(reason.replace(/^deconflict: /, "") || "the check gave no verdict");
  }
}

/** Whatever goes wrong here is a gap, and never "no other pull requests". */
async function compareWithOthers(dir, { number, target }, args) {
  try {
    const numbers = (await listOpen(target)).filter((other) => other !== number);
    const names = numbers.map(nameOf);
    if (names.length === 0) return { scope: "no other open pull request has this target" };
    fetchHeads(dir, numbers);
    const verdict = check(dir, [...args, "--in-flight", ...names]);
    const { entries, warnings, gaps, headline } = reportOf({ kind: "predispatch", verdict });
    const clashes = entries
      .filter(({ finding }) => finding.refs.some((ref) => names.includes(ref)))
      .map((entry) => ({ ...entry, level: entry.level === "error" ? "warning" : entry.level }));
    const rivals = names.filter((name) =>
      clashes.some(({ level, finding }) => level === "warning" && finding.refs.includes(name)),
    );
    const failure =
      verdict.outcome === "unknown" ? [{ code: verdict.error_code, message: verdict.error || headline }] : [];
    return {
      scope: `against ${counted(names.length, "other open pull request")}: ${coverageOfAnswer(verdict)}`,
      rivals,
      entries: clashes,
      warnings: [...failure, ...warnings],
      gaps,
    };
  } catch ({ message }) {
    const code = "forge_unavailable";
    return {
      scope: "the other open pull requests were not inspected",
      warnings: [{ code, message }],
      gaps: [{ level: "merge", ref: "", files: [], code }],
    };
  }
}

function joined(report, { scope, rivals = [], entries = [], warnings = [], gaps = [] }) {
  const clash = rivals.length > 0 ? `; it clashes with ${counted(rivals.length, "other open pull request")}` : "";
  const isNew = ({ message }) => !report.warnings.some((known) => known.message === message);
  return {
    outcome: report.outcome,
    headline: report.headline + clash,
    coverage: `${report.coverage}. Also, ${scope}`,
    entries: gravestFirst([...report.entries, ...entries]),
    warnings: [...report.warnings, ...warnings.filter(isNew)],
    gaps: [...report.gaps, ...gaps],
  };
}

async function inspect(dir) {
  const candidate = candidateOf(JSON.parse(readFileSync(env.GITHUB_EVENT_PATH, "utf8")));
  const { number, head, target, ahead } = candidate;
  const [branch, topic] = [`origin/${target}`, nameOf(number)];
  const base = ahead ? "merge-queue" : branch;
  git(dir, "make a scratch repository", ["init", "--quiet", "--bare", "--template=", ".git"]);
  fetchRefs(dir, `fetch ${topic} and ${target}`, [
    `+refs/heads/${target}:refs/remotes/${branch}`,
    `+${head}:${headRef(number)}`,
    ...(ahead ? [`+${ahead}:refs/heads/${base}`] : []),
  ]);
  const args = [base, topic];
  if (configPath) args.push(`--config=${copyConfig(dir, branch)}`);
  if (logical) args.push(`--logical=${logical}`);
  const report = reportOf({ kind: "gate", verdict: check(dir, args), base, topic });
  if (ahead || report.outcome === "unknown")
    return joined(report, { scope: "the other open pull requests were not compared" });
  return joined(report, await compareWithOthers(dir, candidate, args));
}

function failureOf({ message }) {
  const nothing = { entries: [], warnings: [], gaps: [] };
  return { outcome: "unknown", headline: `unknown: ${message}`, coverage: "no commits were compared", ...nothing };
}

const scratch = mkdtempSync(join(env.RUNNER_TEMP || tmpdir(), "deconflict-action-"));
const report = await inspect(scratch).catch(failureOf);
rmSync(scratch, { recursive: true, force: true });
console.log(reportToGithub(report));
if (env.GITHUB_OUTPUT) appendFileSync(env.GITHUB_OUTPUT, `outcome=${report.outcome}\n`);
process.exitCode = EXIT[report.outcome];
