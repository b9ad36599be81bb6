import { hostNames, origins, tokens } from "./access.js";
import { configGroups } from "./groups.js";
import { namedPaths } from "./per-repo.js";
import { repos } from "./repos.js";
import { rules } from "./rules.js";
import { baseUrl, httpUrl, redisUrl } from "./urls.js";
import {
  boolean,
  duration,
  executable,
  integer,
  logicalMode,
  longDuration,
  mergeLike,
  oneOf,
  path,
  plainName,
  text,
  type ValueReader,
  watchPatterns,
} from "./values.js";
import { sandbox, stillness, verifiers } from "./verifiers.js";
import { signingKey, webhooks } from "./webhooks.js";

export interface Setting {
  /** Stands for the value in `--help`. */
  value: string;
  help: string;
  read: ValueReader<unknown>;
  /** As a user would write it. */
  default?: string;
  /** The flag repeats, the variable is split at commas, and both the variable and the key have a plural too. */
  repeatable?: true;
  /** What the flag means when it is given with no value. */
  bare?: string;
  /** Too structured for a flag or a variable. */
  fileOnly?: true;
}

/** Every setting, by its YAML key. The flag, the variable and the help all come from its row. */
export const SETTINGS = {
  repo: {
    value: "[NAME=]PATH",
    help: "a repository to serve, or with NAME=URL to mirror (default: the one around the current folder)",
    read: repos,
    repeatable: true,
  },
  base_branch: { value: "BRANCH", help: "where work lands (default: origin/HEAD, main or master)", read: text },
  logical: {
    value: "MODE",
    help: "off, warn or block: skip, list or count logical findings where a request gives no mode (default: warn)",
    read: logicalMode,
  },
  merge_like: {
    value: "NAME",
    help: "git or github: whether merge attributes such as merge=union count (default: git)",
    read: mergeLike,
  },
  watch: {
    value: "PATTERN",
    help: "branches or worktree:NAME patterns that are work without any task, or none",
    read: watchPatterns,
    default: "worktree:*",
    repeatable: true,
  },
  idle_after: {
    value: "TIME",
    help: "how long work that nothing holds may stay unchanged and still be in flight",
    read: longDuration,
    default: "7d",
  },
  tasks_file: {
    value: "[NAME=]PATH",
    help: "a task board to follow: a JSON, Markdown or CSV file, or a folder",
    read: namedPaths,
    repeatable: true,
  },
  completions_dir: {
    value: "[NAME=]DIR",
    help: "a folder of JSON completion signals for a repository, which is only read",
    read: namedPaths,
    repeatable: true,
  },
  completion_window: {
    value: "TIME",
    help: "how far apart two completions may be and still be concurrent",
    read: duration(0),
    default: "30m",
  },
  commit_wait: {
    value: "TIME",
    help: "how long a scan waits for a commit that it cannot read yet",
    read: duration(0),
    default: "10s",
  },
  auto_clear: {
    value: "BOOL",
    help: "end a blocking conflict once new commits have fixed it",
    read: boolean,
    default: "false",
    bare: "true",
  },
  hook_mode: {
    value: "MODE",
    help: "advise, or deny: a hook also refuses an edit of a file that another task has leased",
    read: oneOf("advise", "deny"),
    default: "advise",
  },
  hook_timeout: {
    value: "TIME",
    help: "how long a hook may keep an agent waiting",
    read: duration(1),
    default: "2500ms",
  },
  conflicts_dir: {
    value: "DIR",
    help: "where conflict reports go (default: conflicts in the data folder)",
    read: path,
  },
  inbox_dir: { value: "DIR", help: "where notes for a person go (default: inbox in the data folder)", read: path },
  reporter: { value: "NAME", help: "who the inbox notes are from", read: plainName, default: "marco" },
  public_url: { value: "URL", help: "the service's address in notes (default: where it listens)", read: baseUrl },
  redis_url: { value: "URL", help: "a Redis to take signals from and publish conflicts to", read: redisUrl },
  redis_shared: {
    value: "BOOL",
    help: "leave Redis signals for repositories that are not served here to other instances",
    read: boolean,
    default: "false",
    bare: "true",
  },
  webhook_url: { value: "URL", help: "where to post conflict and block events", read: httpUrl },
  webhook_secret: { value: "SECRET", help: "what signs the requests to --webhook-url", read: signingKey },
  webhooks: { value: "WEBHOOKS", help: "several webhooks, each with its events", read: webhooks, fileOnly: true },
  rules: { value: "OVERRIDES", help: "changes to the severity of rules", read: rules, fileOnly: true },
  config_groups: { value: "GROUPS", help: "files whose settings must agree", read: configGroups, fileOnly: true },
  verifiers: { value: "VERIFIERS", help: "commands that say whether a tree is sound", read: verifiers, fileOnly: true },
  typescript: {
    value: "BOOL",
    help: "type-check merged work where the base has a tsconfig.json (default: true)",
    read: boolean,
    bare: "true",
  },
  sandbox: {
    value: "SANDBOX",
    help: "what confines a verifier: bubblewrap, none, or a command prefix",
    read: sandbox,
    default: "bubblewrap",
  },
  verify_after: {
    value: "TIME",
    help: "how long committed work must be still before it is verified unasked, or never",
    read: stillness,
    default: "30s",
  },
  verify_concurrency: {
    value: "COUNT",
    help: "how many verifier commands run at once here; 0 leaves them to workers",
    read: integer(0, 256),
    default: "1",
  },
  token: {
    value: "ROLE:NAME:SECRET",
    help: "a bearer token, with the role reader, agent, reviewer or worker",
    read: tokens,
    repeatable: true,
  },
  allow_unauthenticated: {
    value: "BOOL",
    help: "listen beyond loopback although no token is set",
    read: boolean,
    default: "false",
    bare: "true",
  },
  allow_origin: { value: "ORIGIN", help: "a site whose pages may call the API", read: origins, repeatable: true },
  allow_host: {
    value: "NAME",
    help: "another name by which the service is reached without a token",
    read: hostNames,
    repeatable: true,
  },
  fetch_interval: {
    value: "TIME",
    help: "how often a remote repository is fetched",
    read: duration(1),
    default: "30s",
  },
  fetch_timeout: { value: "TIME", help: "the time limit of one fetch", read: duration(1), default: "2m" },
  max_requests: {
    value: "COUNT",
    help: "how many checks may run or wait at once",
    read: integer(1, 100_000),
    default: "512",
  },
  max_queued_scans: {
    value: "COUNT",
    help: "how many signals may wait in a repository's queue",
    read: integer(1, 10_000_000),
    default: "10000",
  },
  host: { value: "HOST", help: "the address to listen on", read: text, default: "127.0.0.1" },
  port: { value: "PORT", help: "the port to listen on; 0 takes a free one", read: integer(0, 65_535), default: "7420" },
  data_dir: { value: "DIR", help: "the database and scratch space (default: in the user's data folder)", read: path },
  config: { value: "FILE", help: "a YAML file of settings", read: path },
  log_level: {
    value: "LEVEL",
    help: "debug, info, warn, error or silent",
    read: oneOf("debug", "info", "warn", "error", "silent"),
    default: "info",
  },
  git_path: { value: "PATH", help: "the git executable", read: executable, default: "git" },
  git_timeout: { value: "TIME", help: "the time limit of one git call", read: duration(1), default: "30s" },
  git_concurrency: {
    value: "COUNT",
    help: "how many git calls run at once (default: the number of cores, from 4 to 16)",
    read: integer(1, 256),
  },
  logical_timeout: {
    value: "TIME",
    help: "the time limit of one check's logical analysis",
    read: duration(1),
    default: "30s",
  },
  parser_threads: {
    value: "COUNT",
    help: "how many threads parse source files (default: the number of cores, at most 4)",
    read: integer(1, 64),
  },
} as const satisfies Record<string, Setting>;

export type SettingKey = keyof typeof SETTINGS;

/** A setting with no default may be undefined. */
export type SettingValue<Key extends SettingKey> =
  ReturnType<(typeof SETTINGS)[Key]["read"]> | ((typeof SETTINGS)[Key] extends { default: string } ? never : undefined);

const ROWS = Object.entries(SETTINGS) as [SettingKey, Setting][];

/** The settings that have a flag and a variable. */
export const SETTING_ROWS = ROWS.filter(([, setting]) => !setting.fileOnly);

/** The settings that have a YAML key. */
export const FILE_ROWS = ROWS.filter(([key]) => key !== "config");

export const flagOf = (key: string): string => `--${key.replaceAll("_", "-")}`;

export const variableOf = (key: string): string => `DECONFLICT_${key.toUpperCase()}`;

export const spellingsOf = (key: string, setting: Setting): string[] => (setting.repeatable ? [key, `${key}s`] : [key]);
