// A small swarm, played through the public API. Every result that it narrates is the service's own answer.
import { setTimeout as sleep } from "node:timers/promises";
import { addBranches, BRANCHES, git, TESTED_BRANCHES } from "./repository.mjs";

const task = (id, title, files, blocked_by = []) => ({ id, title, status: "pending", files, blocked_by });

const TASKS = [
  task("T1", "Show prices with two decimals", ["src/format.ts"]),
  task("T2", "Show dates as ISO 8601", ["src/format.ts"]),
  task("T3", "Add coupons to the cart", ["src/cart.ts", "src/coupons.ts"]),
  task("T4", "Add quantities to the cart", ["src/cart.ts"]),
  task("T5", "Ship for free from 25.00", ["src/shipping.ts"]),
  task("T6", "Charge one flat shipping fee", ["src/shipping.ts"]),
  task("T7", "Put users in organisations", ["src/users.ts"]),
  task("T8", "Link to receipts", ["src/receipt.ts"]),
  task("T9", "Send receipts by email", ["src/email.ts"], ["T8"]),
  task("T10", "Send a monthly statement", ["src/statement.ts"], ["T9"]),
  task("T11", "Add product search", ["src/search.ts"]),
  task("T12", "Suggest search terms", ["src/suggest.ts"], ["T11"]),
];

const agentOf = (id) => `agent-${id.slice(1)}`;

class Swarm {
  constructor(url, repoPath, say) {
    Object.assign(this, { url, repoPath, say });
  }

  async send(method, path, body, expected = []) {
    const response = await fetch(this.url + path, { method, body: JSON.stringify(body) });
    const answer = await response.json();
    if (response.ok || expected.includes(response.status)) return answer;
    throw new Error(`${method} ${path} answered ${response.status}: ${answer.detail}`);
  }

  /** Claims a task, hands in its branch, and tells what the scan found. */
  async finish(id, branch) {
    const agent = agentOf(id);
    await this.send("POST", `/tasks/${id}/claim`, { owner: agent, branch });
    let scan = await this.send("POST", "/completions", {
      wp_id: id,
      agent,
      branch,
      files: Object.keys(BRANCHES[branch]),
      commit_hash: git(this.repoPath, "rev-parse", branch),
      timestamp: new Date().toISOString(),
    });
    while (scan.status === "queued") scan = await sleep(250).then(() => this.send("GET", `/scans/${scan.scan_id}`));
    this.say(`   ${agent} completes ${id}, "${TASKS.find((each) => each.id === id).title}": ${scan.outcome}`);
    this.tell(scan.findings.filter(({ severity }) => severity !== "low"));
    if (scan.blocked_wp_ids.length > 0)
      this.say(`     Blocked until a person decides: ${scan.blocked_wp_ids.join(", ")}`);
  }

  tell(findings) {
    for (const { severity, rule, description } of findings) this.say(`     ${severity} ${rule}: ${description}`);
  }
}

async function harmlessPair(swarm) {
  await swarm.finish("T1", "agent/prices");
  await swarm.finish("T2", "agent/dates");
}

async function claimOverlap(swarm) {
  await swarm.send("POST", "/tasks/T3/claim", { owner: agentOf("T3") });
  swarm.say("   agent-3 claims T3");
  const answer = await swarm.send("POST", "/tasks/T4/claim", { owner: agentOf("T4") }, [409]);
  swarm.say(`   agent-4 claims T4: ${answer.status === 409 ? "refused" : "granted"}`);
  swarm.tell(answer.findings ?? []);
  await swarm.send("PATCH", "/tasks/T4", { status: "in_progress", owner: agentOf("T4") });
  swarm.say("   The dispatcher starts T4 anyway, so the overlap goes on record");
}

async function mergeConflict(swarm) {
  await swarm.finish("T5", "agent/free-shipping");
  await swarm.finish("T6", "agent/flat-shipping");
}

async function signatureBreak(swarm) {
  await swarm.finish("T7", "agent/organisations");
  await swarm.finish("T8", "agent/receipts");
}

async function testBreak(swarm) {
  addBranches(swarm.repoPath, TESTED_BRANCHES);
  const refs = Object.keys(TESTED_BRANCHES);
  const { outcome } = await swarm.send("POST", "/matrix", { refs, logical: "block" });
  swarm.say(`   By git and by names, ${refs.join(" and ")} are ${outcome}`);
  let search = await swarm.send("POST", "/verifications", { refs });
  while (!search.finished_at)
    search = await sleep(250).then(() => swarm.send("GET", `/verifications/${search.verification_id}`));
  swarm.say(`   By the shop's own tests, in ${search.runs} runs: ${search.outcome}`);
  swarm.tell(search.culprits.flatMap(({ findings }) => findings));
}

const SCENES = [
  ["A harmless pair: two agents change different functions of one file", harmlessPair],
  ["A claim overlap: two tasks want one file", claimOverlap],
  ["A merge conflict: two agents rewrite one line", mergeConflict],
  ["A signature break: git would merge these two, and the result would not compile", signatureBreak],
];

/** It needs a service that has `TEST_COMMAND` as a verifier. */
export const TEST_SCENE = [
  "A break that only a test shows: one agent changes what another's new test relies on",
  testBreak,
];

/** Plays against the service at `url`, which serves what `buildRepository` made at `repoPath`. `say` gets each line. */
export async function play(url, repoPath, say = () => {}, moreScenes = []) {
  const swarm = new Swarm(url, repoPath, say);
  await swarm.send("PUT", "/tasks", { tasks: TASKS });
  for (const [index, [title, scene]] of [...SCENES, ...moreScenes].entries()) {
    say(`\n${index + 1}. ${title}`);
    await scene(swarm);
  }
}
