import { z } from "zod";

export const FORGE_KINDS = ["github", "gitlab", "gitea"] as const;
export type ForgeKind = (typeof FORGE_KINDS)[number];

export interface ForgeSettings {
  kind: ForgeKind;
  /** As in `acme/shop`. */
  project: string;
  /** The root of the REST API, with no slash at its end. */
  apiUrl: string;
  token?: string;
  webhookSecret?: string;
  /** What is written to the forge. */
  report: ("status" | "comment")[];
  /** Whether commands may run on a fork's code. */
  verifyForks: boolean;
}

/** An open pull request, or merge request. */
export interface PullRequest {
  number: number;
  /** Its page. */
  url: string;
  headSha: string;
  /** In a fork, this is a stranger's text. */
  headBranch: string;
  /** Its branch is not in this project, or that is not known. */
  isFork: boolean;
  /** The branch that it is to land on. */
  target: string;
}

export interface CommitStatus {
  state: "success" | "failure" | "error";
  /** One line of plain text. Each forge cuts it to its own limit. */
  description: string;
}

export const STATUS_NAME = "deconflict";

/** A call that the forge refused, or did not answer. Its message never holds the token. */
export class ForgeFailure extends Error {
  constructor(
    message: string,
    /** Absent when there was no answer. */
    readonly status?: number,
    /** Set when the forge asks for a pause, in which no call may be made. */
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

/** One project on a forge. Each call is tried once, has a time limit, and fails with a `ForgeFailure`. */
export interface Forge {
  /** The most writes that the forge takes in each span of time. */
  readonly writeLimits: { count: number; ms: number }[];
  /** Where git finds a request's head, a fork's too. */
  headRefOf(number: number): string;
  /** All of them, drafts included, by number. */
  openPulls(): Promise<PullRequest[]>;
  setStatus(sha: string, status: CommitStatus): Promise<void>;
  /** The id of the first comment by the token's own user that starts with `marker`. */
  findComment(number: number, marker: string): Promise<number | undefined>;
  addComment(number: number, body: string): Promise<number>;
  /** False when the comment has been deleted. */
  editComment(number: number, id: number, body: string): Promise<boolean>;
  /** Whether a webhook comes from the forge. None does without a secret. */
  isSigned(headers: Headers, body: Uint8Array): boolean;
  /** Ends the calls in progress. */
  close(): void;
}

/** What a pull request is called as a ref: `pr:123`. */
export const PULL = "pr:";

export const isPull = (name: unknown): boolean => typeof name === "string" && name.startsWith(PULL);

export const PullLink = z
  .object({ ref: z.string().describe("The side that it is"), number: z.int(), url: z.string() })
  .meta({ id: "PullLink" });
export type PullLink = z.infer<typeof PullLink>;

/** What was last written to a forge in one place. */
export interface WrittenReport {
  /** Of what it says. Empty while a write may or may not have happened. */
  digest: string;
  at: number;
  /** A comment's. */
  id?: number;
  /** A status's. */
  state?: CommitStatus["state"];
}
