import { constants } from "node:os";
import { setFlagsFromString } from "node:v8";
import { Standalone } from "../../app/standalone.js";
import { type Flags, loadLocalConfig, verifierRunning } from "../../config.js";
import type { Outcome } from "../../model/check.js";
import type { RepoSettings } from "../../model/settings.js";
import { whileWaiting } from "./progress.js";
import { EXIT, type Line, printable, show } from "./terminal.js";
import { gateLines, matrixLines, predispatchLines, searchLines } from "./verdict-text.js";

interface LocalOptions {
  repo?: string;
  json?: boolean;
}

const checking = <T>(work: Promise<T>) => whileWaiting("checking", work);

async function answer<Verdict extends { outcome: Outcome }>(
  flags: Flags,
  { repo, json }: LocalOptions,
  ask: (standalone: Standalone, repo: RepoSettings) => Promise<Verdict>,
  linesOf: (verdict: Verdict) => Line[],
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
    const verdict = await ask(standalone, config.repos[0] as RepoSettings);
    process.exitCode = EXIT[verdict.outcome];
    show(verdict, json, linesOf);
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
    const gate = (standalone: Standalone, repo: RepoSettings) => checking(standalone.gate(repo, request));
    return answer(flags, options, gate, (verdict) => gateLines(verdict, base_ref, topic_ref), true);
  }
  const early = { ...request, in_flight_refs: inFlight === true ? [] : inFlight, advisory: true };
  return answer(flags, options, (standalone, repo) => checking(standalone.predispatch(repo, early)), predispatchLines);
}

export function runMatrix(flags: Flags, refs: string[], options: LocalOptions & { base?: string }): Promise<void> {
  const request = { base_ref: options.base, refs };
  return answer(flags, options, (standalone, repo) => checking(standalone.matrix(repo, request)), matrixLines);
}

export function runVerify(
  flags: Flags,
  refs: string[],
  options: LocalOptions & { base?: string; run?: string; verifier?: string },
): Promise<void> {
  const { base: base_ref, run, verifier } = options;
  const given = run === undefined ? {} : { verifiers: [verifierRunning(run)], typescript: false };
  const onRun = (number: number, doing: string) => process.stderr.write(`${printable(`run ${number}: ${doing}`)}\n`);
  const ask = (standalone: Standalone, repo: RepoSettings) =>
    standalone.verify({ ...repo, ...given }, { base_ref, refs, verifier }, onRun);
  return answer(flags, options, ask, searchLines);
}
