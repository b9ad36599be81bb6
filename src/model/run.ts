import { z } from "zod";
import { CommandVerifier } from "./verifier.js";

/** Blobs in one answer, which the service holds in memory. */
export const BLOBS_AT_ONCE = 64;

export const QueueAddress = z
  .object({
    queue: z.string().describe("The BullMQ queue in which this service offers its runs"),
    version: z.string().describe("Of the service. A worker of another version takes no runs"),
  })
  .meta({ id: "QueueAddress" });
export type QueueAddress = z.infer<typeof QueueAddress>;

/** All that Redis holds of a run. */
export const RunOffer = z.object({ run_id: z.uuid() });
export type RunOffer = z.infer<typeof RunOffer>;

export const RunLease = z
  .object({ lease_ms: z.int().describe("How long the run stays with a worker that is not heard from") })
  .meta({ id: "RunLease" });
export type RunLease = z.infer<typeof RunLease>;

export const TakenRun = z
  .object({ repo: z.string(), verifier: CommandVerifier, tree_sha: z.string(), ...RunLease.shape })
  .meta({ id: "TakenRun" });
export type TakenRun = z.infer<typeof TakenRun>;

export const RunTree = z
  .object({
    entries: z.array(
      z.object({
        mode: z.string().describe("As git writes it"),
        oid: z.string(),
        path: z.string().describe("A byte that is not part of valid UTF-8 is the lone surrogate U+DC00 + byte"),
      }),
    ),
  })
  .meta({ id: "RunTree" });
export type RunTree = z.infer<typeof RunTree>;

export const BlobRequest = z
  .strictObject({ oids: z.array(z.string().max(64)).max(BLOBS_AT_ONCE) })
  .meta({ id: "BlobRequest" });
