import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { Fleet } from "../support/fleet.mjs";
import { generateFleet } from "../support/generate.mjs";
import { commitCommand, GIT_ENV, writeCommand } from "../support/git.mjs";
import { median, report, timed } from "../support/measure.mjs";
import { seededRandom } from "../support/random.mjs";
import { withService } from "../support/service.mjs";
import { baseline } from "./predispatch-baseline.mjs";

const ASK_EVERY_MS = 20_000;
const LAND_EVERY_MS = 2000;
const MATRIX_EVERY_MS = 5000;
const HEALTH_EVERY_MS = 250;
const SETTLE_MS = 60_000;

/** Agents that commit, ask, complete and land, while a dashboard polls the matrix. Its git calls never block the clock. */
class Swarm {
  times = { check: [], matrix: [], health: [], scan: [] };
  memory = [];
  unknown = 0;
  #below = seededRandom(4);
  #tasks = 0;

  constructor(path, service) {
    Object.assign(this, { path, service });
  }

  async git(args, input) {
    const running = promisify(execFile)("git", args, {
      cwd: this.path,
      env: GIT_ENV,
      encoding: "latin1",
      maxBuffer: 2 ** 28,
    });
    running.child.stdin.on("error", () => {}).end(input, "latin1");
    return (await running).stdout;
  }

  async hire(branch) {
    const raw = await this.git(["diff-tree", "-r", "--merge-base", "main", branch]);
    const entries = [...raw.matchAll(/^:(\d+) (\d+) (\w+) (\w+) \w\t(.+)$/gm)];
    const files = entries.map(([, oldMode, mode, old, blob, path]) => ({
      path,
      sides: [`${oldMode} ${old}`, `${mode} ${blob}`],
    }));
    return this.#begin({ name: branch, branch, files });
  }

  /** One more line in one of the agent's files, and a check of the result. */
  async commitAndAsk(agent) {
    const { branch, task } = agent;
    const files = agent.files.filter(({ sides }) => sides[1].startsWith("100"));
    const file = files[this.#below(files.length || 1)];
    if (file) {
      file.text = `${file.text ?? (await this.git(["cat-file", "blob", `${branch}:${file.path}`]))}\n`;
      await this.#commit(branch, `${branch}^0`, [writeCommand(file.path, file.text, file.sides[1].slice(0, 6))]);
    }
    const { outcome } = await this.measure("check", () => this.service.post("/predispatch", { task_id: task }));
    if (outcome === "unknown") this.unknown++;
  }

  /** The first agent in line whose work merges completes it and lands, and then takes on undoing it. */
  async landOne(agents) {
    for (let tries = 0; tries < 5; tries++) {
      const agent = agents[this.#below(agents.length)];
      const tree =
        !agent.isBusy && (await this.git(["merge-tree", "--write-tree", "main", agent.branch]).catch(() => ""));
      if (!tree || agent.isBusy) continue;
      agent.isBusy = true;
      const commit_hash = (await this.git(["rev-parse", agent.branch])).trim();
      const scanned = this.#complete({ wp_id: agent.task, agent: agent.name, branch: agent.branch, commit_hash });
      const landed = await this.git(["commit-tree", "-p", "main", "-m", `Land ${agent.branch}`, tree.trim()]);
      await this.git(["update-ref", "refs/heads/main", landed.trim()]);
      agent.branch = `${agent.name}-${this.#tasks}`;
      agent.files = agent.files.map(({ path, sides }) => ({ path, sides: sides.toReversed() }));
      const changes = agent.files.map(({ path, sides }) =>
        sides[1].startsWith("000") ? `D ${path}\n` : `M ${sides[1]} ${path}\n`,
      );
      await this.#commit(agent.branch, "main^0", changes);
      return { rest: Promise.all([scanned, this.#begin(agent)]) };
    }
  }

  /** The branches whose conflict with `main` only git has, or only the service, once it has had time to settle. */
  async disagreements(agents) {
    const inGit = new Set();
    for (const { branch } of agents)
      await this.git(["merge-tree", "--write-tree", "main", branch]).catch(() => inGit.add(branch));
    const branches = new Set(agents.map(({ branch }) => branch));
    for (const end = performance.now() + SETTLE_MS; ; await sleep(2000)) {
      const open = await this.#openMergeConflicts();
      // A blocking conflict stays until a person ends it, and keeps its landed side.
      const withBase = open.filter(({ refs, still_present }) => refs.includes("main") && still_present !== false);
      const listed = new Set(withBase.flatMap(({ refs }) => refs.filter((ref) => branches.has(ref))));
      const blocked = new Set(open.filter(({ blocking }) => blocking).flatMap(({ refs }) => refs));
      const missed = [...inGit].filter((ref) => !listed.has(ref) && !blocked.has(ref));
      const invented = [...listed].filter((ref) => !inGit.has(ref));
      if (missed.length + invented.length === 0 || performance.now() > end) return { inGit, missed, invented };
    }
  }

  async #openMergeConflicts() {
    const items = [];
    for (let after = ""; after !== null; ) {
      const page = await this.service.get(`/conflicts?limit=1000${after && `&after=${after}`}`);
      items.push(...page.items.filter(({ rule }) => rule === "merge_conflict"));
      after = page.next ?? null;
    }
    return items;
  }

  async measure(kind, work) {
    const { result, ms } = await timed(work);
    this.times[kind].push(ms);
    return result;
  }

  async #begin(agent) {
    agent.task = `task-${this.#tasks++}`;
    await this.service.put(
      `/tasks/${agent.task}`,
      JSON.stringify({ status: "in_progress", owner: agent.name, branch: agent.branch }),
    );
    agent.isBusy = false;
    return agent;
  }

  #complete(signal) {
    return this.measure("scan", async () => {
      let scan = await this.service.post("/completions", signal);
      while (scan.status === "queued") scan = await sleep(500).then(() => this.service.get(`/scans/${scan.scan_id}`));
    });
  }

  #commit(branch, from, changes) {
    return this.git(
      ["fast-import", "--quiet"],
      commitCommand({ branch, from, time: Math.floor(Date.now() / 1000), changes }),
    );
  }
}

const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];

export async function swarm({ fleet: source, branches, seconds, flags }) {
  const fleet = new Fleet(source ?? generateFleet(branches));
  report("swarm", `${source ?? "generated"}, ${fleet.branches.length} agents, ${seconds} s`);
  const pairMs = (await timed(() => baseline(fleet, fleet.branches[0]))).ms / fleet.branches.length;
  const drive = async (service) => {
    const run = new Swarm(fleet.path, service);
    const agents = [];
    for (const branch of fleet.branches) agents.push(await run.hire(branch));
    await service.post("/matrix", {});

    const end = performance.now() + seconds * 1000;
    const every = async (ms, work, delay = 0) => {
      for (await sleep(delay); performance.now() < end; ) await Promise.all([work(), sleep(ms)]);
    };
    const take = (agent) => async () => {
      if (agent.isBusy) return;
      agent.isBusy = true;
      await run.commitAndAsk(agent);
      agent.isBusy = false;
    };
    const landings = [];
    await Promise.all([
      ...agents.map((agent, index) => every(ASK_EVERY_MS, take(agent), (index * ASK_EVERY_MS) / agents.length)),
      every(LAND_EVERY_MS, async () => landings.push((await run.landOne(agents))?.rest)),
      every(MATRIX_EVERY_MS, () => run.measure("matrix", () => service.post("/matrix", {}))),
      every(HEALTH_EVERY_MS, () => run.measure("health", () => service.get("/health"))),
      every(1000, () => run.memory.push(service.residentMegabytes())),
    ]);
    await Promise.all(landings);

    const { check, matrix, health, scan } = run.times;
    const inPairs = (name, ms, most) =>
      report(name, `${ms.toFixed(0)} ms, ${(ms / pairMs).toFixed(1)} baseline pairs`, {
        text: `under ${most}`,
        met: ms / pairMs < most,
      });
    const under = (name, value, most, unit) =>
      report(name, `${value.toFixed(0)} ${unit}`, { text: `under ${most}`, met: value < most });
    const thirds = (values) =>
      [0, 1, 2].map((n) => median(values.slice((values.length * n) / 3, (values.length * (n + 1)) / 3)).toFixed(0));
    report("baseline pair", `${pairMs.toFixed(1)} ms`);
    report(
      "done",
      `${check.length} checks (${run.unknown} unknown), ${scan.length} landings, ${matrix.length} matrices`,
    );
    inPairs("check, median", median(check), 10);
    inPairs("check, p99", percentile(check, 0.99), 100);
    report("matrix, median", `${median(matrix).toFixed(0)} ms`);
    under("slowest scan", Math.max(...scan) / 1000, 30, "s");
    under("slowest /health", Math.max(...health), 100, "ms");
    under("peak memory", service.peakMegabytes(), 700, "MB");
    const { inGit, missed, invented } = await run.disagreements(agents);
    report("conflicts with main", `${inGit.size} in git; missed: [${missed}]; not in git: [${invented}]`, {
      text: "the same as git's",
      met: missed.length + invented.length === 0,
    });
    report("medians by thirds", `checks ${thirds(check).join(", ")} ms; memory ${thirds(run.memory).join(", ")} MB`);
  };
  await withService(fleet.path, drive, undefined, flags);
}
