import { afterAll, describe, expect, onTestFinished } from "vitest";
import { adviceFor, find, GITEA, IN_CI } from "../../../scripts/programs.mjs";
import type { ForgeKind } from "../../../src/model/forge.js";
import { tempDir } from "../repo.js";
import { giteaProject } from "./gitea.js";
import { type GiteaServer, startGiteaServer } from "./gitea-server.js";
import { GitHubStandIn } from "./github.mjs";
import { GitLabStandIn } from "./gitlab.mjs";

const gitea = find(GITEA);
if (!gitea && IN_CI) throw new Error(adviceFor(GITEA));
if (!gitea) console.warn(`SKIPPING the Gitea tests: ${adviceFor(GITEA)}`);

/** `describe`, for tests that need a Gitea. */
export const describeGitea = describe.skipIf(!gitea);

/** The forges that can be started here. */
export const TESTED_FORGES: ForgeKind[] = gitea ? ["github", "gitlab", "gitea"] : ["github", "gitlab"];

export interface TestForge {
  kind: string;
  cloneUrl: string;
  /** The `forge:` map, without `report`. */
  config: Record<string, string>;
  env: { FORGE_TOKEN: string; FORGE_WEBHOOK_SECRET: string };
  /** With force. On Gitea, a pull request's ref follows a moment later. */
  push(repoPath: string, branch: string, options?: { fork?: boolean }): Promise<void>;
  open(pull: { head: string; base?: string; title?: string; fork?: boolean; draft?: boolean }): Promise<number>;
  close(number: number): Promise<unknown>;
  reopen(number: number): Promise<unknown>;
  retarget(number: number, base: string): Promise<unknown>;
  /** Resolves to the new commit. */
  squash(number: number): Promise<string>;
  /** Newest first. On GitLab an `error` reads as `failure`. */
  statuses(sha: string): Promise<{ state: string; description: string }[]>;
  comments(number: number): Promise<{ id: number; body: string }[]>;
  addStrangerComment(number: number, body: string): Promise<number>;
  deleteComment(id: number): Promise<unknown>;
  addWebhook(url: string): Promise<void>;
  /** Only on the stand-ins. */
  calls?: { method: string; path: string; status: number }[];
  failWith?(failure?: { status: number; headers?: Record<string, string>; body?: unknown }): void;
}

/** One for each test file. */
let server: Promise<GiteaServer> | undefined;
afterAll(async () => (await server?.catch(() => undefined))?.stop());

/** A forge with an empty project, until the current test ends. The test fails if it sends an invalid request. */
export async function startStandIn(kind: "github" | "gitlab") {
  const standIn = await (kind === "github" ? new GitHubStandIn() : new GitLabStandIn()).start(tempDir());
  onTestFinished(async () => {
    await standIn.stop();
    expect(standIn.violations).toEqual([]);
  });
  return standIn;
}

export async function startGitea({ isPrivate = false } = {}) {
  server ??= startGiteaServer(gitea);
  return giteaProject(await server, isPrivate);
}

export function startForge(kind: ForgeKind): Promise<TestForge> {
  return kind === "gitea" ? startGitea() : startStandIn(kind);
}
