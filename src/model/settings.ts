import type { RuleOverride } from "./rules.js";

export interface RepoSettings {
  name: string;
  /** Absolute. Absent for the one entry that stands in when no repository is served. */
  path?: string;
  baseBranch?: string;
  /** Absolute. A task set that another tool rewrites. */
  tasksFile?: string;
  rules?: RuleOverride[];
}

/** What the services need to know, after flags, variables and the config file are combined. */
export interface ServiceSettings {
  dataDir: string;
  repos: RepoSettings[];
  /** The git executable. */
  gitPath: string;
  gitTimeoutMs: number;
  gitConcurrency: number;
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
