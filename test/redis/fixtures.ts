import { expect } from "vitest";
import { lines, TestRepo } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";

export const IN = "completion.workpackage";

export const signal = (wp_id, more = {}) => ({ wp_id, agent: "agent-a", files: [`${wp_id}.txt`], ...more });

/** A repository in which tasks a and b changed the same line, and their signals. */
export function clash() {
  const repo = TestRepo.create();
  const signals = ["a", "b"].map((id) => ({
    wp_id: id,
    agent: `agent-${id}`,
    files: ["a.txt"],
    commit_hash: repo.branch(`work/${id}`, { "a.txt": lines({ 5: id }) }),
  }));
  return { repo, signals, tasks: [{ id: "c", status: "pending", blocked_by: ["a"] }] };
}

export async function serveWith(redis, repos, { args = [], dataDir = undefined } = {}) {
  const service = await startService(repos, { args: ["--redis-url", redis.url, ...args], dataDir });
  const events = async (type) => (await service.get(`/history?type=${type}`)).body.items;
  return {
    ...service,
    events,
    /** Each stored signal, as `REPO/WP_ID`. */
    received: async () =>
      (await events("signal.received")).map(({ repo, data }) => `${repo}/${data.signal.wp_id}`).sort(),
    warnings: () => service.logs.filter((line) => line.level === "warn"),
  };
}

/** Waits until every group has read and acknowledged the whole stream. */
export function drained(redis) {
  return eventually(async () => {
    const [[last]] = await redis.client.xrevrange(IN, "+", "-", "COUNT", 1);
    const groups = await redis.client.xinfo("GROUPS", IN);
    expect(groups).not.toEqual([]);
    for (const fields of groups) {
      expect(["pending", "last-delivered-id"].map((name) => fields[fields.indexOf(name) + 1])).toEqual([0, last]);
    }
  });
}
