import { constants } from "node:os";
import { setFlagsFromString } from "node:v8";
import { Standalone } from "../../app/standalone.js";
import { type Flags, loadLocalConfig, verifierRunning } from "../../config.js";
import type { RepoSettings } from "../../model/settings.js";
import type { FormatName } from "./formats/names.js";
import { FORMATS } from "./formats/registry.js";
import { whileWaiting } from "./progress.js";
import { EXIT, loggable, print } from "./terminal.js";
import type { LocalAnswer } from "./verdict-text.js";

interface LocalOptions {
  repo?: string;
  json?: boolean;
  format?: FormatName;
}

type Ask = (standalone: Standalone, repo: RepoSettings) => Promise<LocalAnswer>;

const checking = <T>(work: Promise<T>) => whileWaiting("checking", work);

async function answer(
  flags: Flags,
  { repo, json, format = json ? "json" : "text" }: LocalOptions,
  ask: Ask,
  inThread = false,
): Promise<void> {
  // Exiting, unlike dying of the signal, removes the scratch folder.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => process.exit(128 + constants.signals[signal]));
  }
  const config = await loadLocalConfig(flags, repo);
  // Optimising a grammar takes longer than a small check does, and Node waits for it before it exits.
  if (inThread) setFlagsFromString("--wasm-tiering-budget=500000000");
  const standalone = new Standalone(inThread ? { ...config, parserThreads: 0 } : config);
  try {
    const found = await ask(standalone, config.repos[0] as RepoSettings);
    process.exitCode = EXIT[found.verdict.outcome];
    print(await FORMATS[format](found));
  } finally {
    await standalone.close();
  }
}

/** `inFlight` is `true` when the flag has no refs after it, as when a script's list was empty. */
export function runCheck(
  flags: Flags,
  base_ref: string,
  topic_ref: string,
  options: LocalOptions & { inFlight?: string[] | true },
): Promise<void> {
  const { inFlight } = options;
  const request = { base_ref, topic_ref };
  if (inFlight === undefined) {
    const gate: Ask = async (standalone, repo) => ({
      kind: "gate",
      verdict: await checking(standalone.gate(repo, request)),
      base: base_ref,
      topic: topic_ref,
    });
    return answer(flags, options, gate, true);
  }
  const early = { ...request, in_flight_refs: inFlight === true ? [] : inFlight, advisory: true };
  return answer(flags, options, async (standalone, repo) => ({
    kind: "predispatch",
    verdict: await checking(standalone.predispatch(repo, early)),
  }));
}

export function runMatrix(flags: Flags, refs: string[], options: LocalOptions & { base?: string }): Promise<void> {
  const request = { base_ref: options.base, refs };
  return answer(flags, options, async (standalone, repo) => ({
    kind: "matrix",
    verdict: await checking(standalone.matrix(repo, request)),
  }));
}

export function runVerify(
  flags: Flags,
  refs: string[],
  options: LocalOptions & { base?: string; run?: string; verifier?: string },
): Promise<void> {
  const { base: base_ref, run, verifier } = options;
  const given = run === undefined ? {} : { verifiers: [verifierRunning(run)], typescript: false };
  const onRun = (number: number, doing: string) => process.stderr.write(`${loggable(`run ${number}: ${doing}`)}\n`);
  return answer(flags, options, async (standalone, repo) => ({
    kind: "search",
    verdict: await standalone.verify({ ...repo, ...given }, { base_ref, refs, verifier }, onRun),
  }));
}
