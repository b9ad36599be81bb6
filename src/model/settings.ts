import type { LogicalMode } from "./check.js";
import type { ForgeSettings } from "./forge.js";
import type { RemoteUrl } from "./remote-url.js";
import type { RuleOverride } from "./rules.js";
import type { CommandVerifier, Sandbox } from "./verifier.js";

/** GitHub's merge heeds no `merge` attribute. */
export type MergeLike = "git" | "github";

export interface RepoSettings {
  name: string;
  /** Absolute. Absent for the one entry that stands in when no repository is served. */
  path?: string;
  /** In place of `path`: where a private mirror is fetched from. It may hold a password. */
  url?: string;
  /** Set when `url` is. */
  mirror?: MirrorSettings;
  /** For a local repository, `mirror` is where the forge's commits are kept. */
  forge?: ForgeSettings & { mirror?: MirrorSettings };
  baseBranch?: string;
  /** The mode of requests that give none; `warn` by default. */
  logical?: LogicalMode;
  /** Whose merge is predicted; git's by default. */
  mergeLike?: MergeLike;
  /** Patterns of branches and worktrees that are work without any task. None by default. */
  watch?: string[];
  /** How long unheld work may stay unchanged and still be in flight. For ever by default. */
  idleAfterMs?: number;
  /** Absolute. A task set that another tool rewrites. */
  tasksFile?: string;
  /** Absolute. A folder of completion signals, which is only read. */
  completionsDir?: string;
  rules?: RuleOverride[];
  /** Each group lists the paths and globs of files that must agree on their settings. */
  configGroups?: string[][];
  verifiers?: CommandVerifier[];
  /** False turns the built-in verifier off. */
  typescript?: boolean;
}

export interface MirrorSettings {
  url: RemoteUrl;
  /** The bare repository. Whatever lies beside it is the mirror of an earlier URL. */
  dir: string;
  gitPath: string;
  env: Record<string, string | undefined>;
  intervalMs: number;
  timeoutMs: number;
}

export interface ScanSettings {
  /** How far apart two completions may be and still count as concurrent. */
  windowMs: number;
  /** How long a scan waits for a commit that cannot be read yet. */
  commitWaitMs: number;
  /** Whether a blocking conflict ends by itself once it is no longer present. */
  autoClear: boolean;
  /** How many signals may wait in one repository's queue. */
  maxQueued: number;
}

export interface VerifySettings {
  sandbox: Sandbox;
  /** How many commands run at once on this machine. With 0, only workers run them. */
  concurrency: number;
  /** How long committed work must be still before it is verified unasked. Infinite for never. */
  afterMs: number;
  /** False while a command that had the network could act on the service. */
  setupHasNetwork: boolean;
  /** The paths that a command must not read. */
  hidden: string[];
}

/** What the services need to know, after flags, variables and the config file are combined. */
export interface ServiceSettings {
  dataDir: string;
  repos: RepoSettings[];
  /** The git executable. */
  gitPath: string;
  gitTimeoutMs: number;
  gitConcurrency: number;
  scans: ScanSettings;
  verify: VerifySettings;
  /** Under `deny`, a hook refuses an edit of a file that another task has leased. */
  hookMode: "advise" | "deny";
  /** A client gives up soon after this, and what it never heard must not count as told. */
  hookTimeoutMs: number;
  /** The time limit on the logical analysis of one check. */
  logicalTimeoutMs: number;
  parserThreads: number;
  /** The environment that git's own is made from. */
  env: Record<string, string | undefined>;
}

/** The part of a pino logger that the services use. */
export interface Log {
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}

export type Clock = () => Date;
