import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { killsWithin } from "./soak-round.mjs";
import { until } from "./soak-service.mjs";

/** A webhook receiver. `escalated` has, for each conflict, the `webhook-id` of each delivery of its escalation. */
export async function startReceiver() {
  const escalated = new Map();
  const server = createServer(async (request, response) => {
    const event = await json(request).catch(() => undefined);
    if (event?.type === "conflict.escalated") {
      escalated.set(event.conflict_id, [...(escalated.get(event.conflict_id) ?? []), request.headers["webhook-id"]]);
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, escalated };
}

const indexBy = (key, items) => new Map(items.map((item) => [item[key], item]));

async function auditChecks({ service, ledger }, checks) {
  const stored = new Map();
  for (const id of checks.keys()) {
    stored.set(id, (await service.send("GET", `/checks/${id}`).catch(() => undefined))?.verdict.outcome);
  }
  ledger.check("checks kept", [...checks], ([id, outcome]) => stored.get(id) === outcome);
}

async function auditClaims({ service, ledger }, claims) {
  const tasks = indexBy("id", await service.items("/tasks"));
  ledger.check(
    "claims kept",
    claims,
    (id) => tasks.get(id).status === "in_progress" && tasks.get(id).owner === `owner-${id}`,
  );
}

async function auditSignals({ service, ledger, kills }, signals) {
  await until(async () => (await service.items("/scans")).every(({ status }) => status !== "queued"));
  const scans = await service.items("/scans");
  ledger.check("signals with exactly one scan", signals, ({ wp_id, scan_id }) => {
    const own = scans.filter(({ signal }) => signal.wp_id === wp_id);
    return own.length === 1 && own[0].scan_id === scan_id && own[0].status === "done";
  });
  const ends = indexBy(
    "scan_id",
    (await service.items("/history?type=scan.completed")).map(({ at, data }) => ({ ...data, at })),
  );
  const spans = signals.map(({ scan_id, at }) => [at, Date.parse(ends.get(scan_id)?.at)]);
  ledger.count("kills with an acknowledged scan unfinished", killsWithin(kills, spans));
}

async function auditBlocks({ service, ledger }, { blocks, resolutions }) {
  const standing = indexBy("wp_id", await service.items("/blocks"));
  const blocked = indexBy("conflict_id", await service.items("/history?type=task.blocked"));
  const resolved = indexBy("conflict_id", await service.items("/conflicts?status=resolved"));
  ledger.check("blocks kept, or lifted by review", [...blocks], ([task, id]) => {
    return blocked.has(id) && standing.get(task)?.blocking_conflict_id === (resolved.has(id) ? undefined : id);
  });
  ledger.check("resolutions kept", resolutions, (id) => resolved.has(id));
}

async function auditEscalations({ service, ledger, dataDir, receiver }, signals) {
  const ids = (await service.items("/conflicts?status=all")).flatMap((it) => (it.blocking ? [it.conflict_id] : []));
  const events = await service.items("/history?type=conflict.escalated");
  const escalated = events.map(({ conflict_id }) => conflict_id);
  const all = [...new Set([...ids, ...escalated])];
  const isDelivered = (id) => {
    const report = join(dataDir, "conflicts", `${id}.json`);
    return (
      receiver.escalated.has(id) &&
      existsSync(report) &&
      JSON.parse(readFileSync(report, "utf8")).conflict_id === id &&
      readdirSync(join(dataDir, "inbox")).filter((name) => name.endsWith(`${id}.md`)).length === 1
    );
  };
  await until(() => all.every(isDelivered));
  ledger.check("escalations delivered", all, isDelivered);
  // A delivery that a kill cut off is sent again, and a receiver knows it by its id.
  const deliveriesOf = (id) => receiver.escalated.get(id) ?? [];
  ledger.check("escalations with one event and one webhook id", all, (id) => {
    return escalated.filter((other) => other === id).length === 1 && new Set(deliveriesOf(id)).size === 1;
  });
  ledger.count("webhook deliveries repeated under their id", all.flatMap((id) => deliveriesOf(id).slice(1)).length);
  const completedPairs = signals.map(({ wp_id }) => wp_id).filter((id) => id.startsWith("b"));
  ledger.check("clashing pairs escalated exactly once", completedPairs, (id) => {
    return events.filter(({ data }) => data.conflict.sides.some(({ task_id }) => task_id === id)).length === 1;
  });
}

/** Looks for all that `MixedLoad` saw acknowledged. */
export async function auditLoad(batch, acknowledged) {
  await auditChecks(batch, acknowledged.checks);
  await auditClaims(batch, acknowledged.claims);
  await auditSignals(batch, acknowledged.signals);
  await auditBlocks(batch, acknowledged);
  await auditEscalations(batch, acknowledged.signals);
}
