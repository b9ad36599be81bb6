import type { Services } from "../../app/services.js";
import { describeFault, parseJson } from "../../base/json.js";
import { ProblemLog } from "../../base/problem-log.js";
import type { RepoSelector } from "../../model/check.js";
import { failed } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import type { Log } from "../../model/settings.js";

/** The name of both the channel and the stream. */
export const COMPLETIONS = "completion.workpackage";

/** `scans.submit` has recorded these as `signal.rejected`. Any other failure means that nothing was stored. */
const REJECTED = ["invalid_request", "unknown_repo", "too_large"];

/** A signal's text, or why there is none. Nobody knows whose a `lost` one was, so each group that missed it says so. */
export type RedisMessage = string | { problem: string; lost?: true };

/** Unless it is `done`, the signal was not stored and must be tried again. `full` is said of its repository's queue. */
export type IntakeResult = "done" | "full" | "failed";

/** An entry of the stream, as one repository's group reads it. */
interface StreamEntry {
  id: string;
  repo: string;
}

export interface IntakeDeps {
  services: Pick<Services, "repos" | "scans">;
  log: Log;
  /** Whether other instances read the same signals. */
  shared: boolean;
  /** Whether another instance answers for a repository that is not served here. */
  servedElsewhere(selector: RepoSelector): Promise<boolean>;
}

type Parsed = { payload: unknown } | { problem: string; text?: string };

function parse(arrival: RedisMessage): Parsed {
  if (typeof arrival !== "string") return arrival;
  const text = arrival.slice(0, LIMITS.evidenceChars);
  if (Buffer.byteLength(arrival) > LIMITS.bodyBytes) {
    return { problem: `the signal is larger than ${LIMITS.bodyBytes} bytes`, text };
  }
  const json = arrival.replace(/^\ufeff/, "");
  const parsed = parseJson(json);
  if ("value" in parsed) return { payload: parsed.value };
  return { problem: `the signal is ${describeFault(json, parsed)}`, text };
}

function selectorOf(payload: unknown): RepoSelector {
  const { repo, repo_dir } = Object(payload) as Record<string, unknown>;
  const named = (value: unknown) => (typeof value === "string" && value !== "" ? value : undefined);
  return { repo: named(repo), repo_dir: named(repo_dir) };
}

const namesAny = ({ repo, repo_dir }: RepoSelector) => repo !== undefined || repo_dir !== undefined;

/**
 * Decides whose a signal is, and stores it. Every repository's group sees every entry of the stream, so each takes its
 * own, and the first repository's also rejects those that are nobody's.
 */
export class Intake {
  readonly #problems: ProblemLog;

  constructor(private readonly deps: IntakeDeps) {
    this.#problems = new ProblemLog(deps.log, {}, { failing: "cannot store a signal from Redis; retrying" });
  }

  /** With no `entry`, it is for any served repository. */
  async take(arrival: RedisMessage, entry?: StreamEntry): Promise<IntakeResult> {
    try {
      await this.#take(arrival, entry);
    } catch (error) {
      if (failed(error) && error.code === "unavailable") return "full";
      if (!failed(error) || !REJECTED.includes(error.code)) {
        this.#problems.report(error);
        return "failed";
      }
    }
    return "done";
  }

  async #take(arrival: RedisMessage, entry: StreamEntry | undefined): Promise<void> {
    const repo = entry?.repo;
    // An entry is read again after a crash, or by a new group, and its rejection is not news then.
    const source = { origin: "redis", once: entry && `redis:${entry.id}:${JSON.stringify(arrival)}` } as const;
    const { repos, scans } = this.deps.services;
    if (typeof arrival !== "string" && arrival.lost) {
      scans.reject(arrival.problem, { origin: "redis", selector: { repo }, once: `redis:${repo}:${entry?.id}:lost` });
      return;
    }
    const takesStrays = repo === undefined || repo === repos.all[0]?.name;
    const parsed = this.#read(arrival);
    if ("problem" in parsed) {
      if (takesStrays) scans.reject(parsed.problem, { ...source, text: parsed.text });
      return;
    }
    const selector = selectorOf(parsed.payload);
    const owner = await repos.select(selector).catch(() => undefined);
    const mine = owner ? owner.name === (repo ?? owner.name) : takesStrays && !(await this.#isForeign(selector));
    if (!mine) return;
    await scans.submit(parsed.payload, source);
    this.#problems.recovered();
  }

  /** Among several instances, each would take a signal that names no repository for its own. */
  #read(arrival: RedisMessage): Parsed {
    const parsed = parse(arrival);
    if ("problem" in parsed || !this.deps.shared || namesAny(selectorOf(parsed.payload))) return parsed;
    const text = JSON.stringify(parsed.payload);
    return { problem: "repo is required, since several instances share this Redis", text };
  }

  async #isForeign(selector: RepoSelector): Promise<boolean> {
    const namesOurs = this.deps.services.repos.all.some(({ name }) => name === selector.repo);
    return namesAny(selector) && !namesOurs && (this.deps.shared || (await this.deps.servedElsewhere(selector)));
  }
}
