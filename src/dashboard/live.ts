import { useEffect, useRef, useState } from "preact/hooks";
import type { HistoryEvent } from "../model/event.js";
import type { Page } from "../model/page.js";
import { get, isRefusal, needsSignIn } from "./api.js";
import { Shared } from "./store.js";

const PULSE_MS = 1000;
const HIDDEN_PULSE_MS = 10_000;
const RETRY_MS = 2000;
/** A view rests this many times as long as it took to load, so that a busy service is not kept busier. */
const RESTS_PER_LOAD = 2;
const ANSWERS_KEPT = 30;

/** The number of the newest event, and undefined while the service does not answer. */
export const pulse = new Shared<number | undefined>(undefined);
/** How many parts of the page could not be brought up to date. */
export const staleParts = new Shared(0);

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Asks, where a stream would hold one of the six connections that a browser gives all its tabs together. */
export async function followPulse(): Promise<never> {
  for (;;) {
    if (!needsSignIn.value) {
      const newest = await get<Page<HistoryEvent>>("history", { order: "desc", limit: 1 }).catch(() => undefined);
      pulse.set(newest && (newest.items[0]?.seq ?? 0));
    }
    const shown = new Promise(
      (resolve) => document.hidden && document.addEventListener("visibilitychange", resolve, { once: true }),
    );
    await Promise.race([shown, sleep(document.hidden ? HIDDEN_PULSE_MS : PULSE_MS)]);
  }
}

export interface Live<Data> {
  /** The last answer, which stays while a later one fails. */
  data?: Data;
  /** When it was asked for. */
  at?: string;
  /** Why the last try failed. */
  error?: unknown;
  isLoading: boolean;
  reload(): void;
}

export interface LiveOptions {
  /** Also load this often, for what changes without an event. */
  pollMs?: number;
  /** False for what is too costly to load after every event. */
  followsEvents?: boolean;
}

/** So that going back shows a list at once, and at its old length. */
const answers = new Map<string, { data: unknown; at: string }>();

/** Keeps an answer current. `key` names everything that `load` depends on. A load that fails is tried again. */
export function useLive<Data>(
  key: string,
  load: (signal: AbortSignal) => Promise<Data>,
  { pollMs = Number.POSITIVE_INFINITY, followsEvents = true }: LiveOptions = {},
): Live<Data> {
  type State = Omit<Live<Data>, "reload"> & { key: string };
  const known = (): State => ({ ...(answers.get(key) as Partial<State>), key, isLoading: true });
  const [state, setState] = useState(known);
  const latest = useRef({ load, reload() {} });
  latest.current.load = load;

  useEffect(() => {
    const left = new AbortController();
    let [isDue, hasFailed, restsUntil, loadedAt] = [true, false, 0, 0];
    /** A person asked, so there is no rest to wait for. */
    let isAsked = false;
    let wake = () => {};
    latest.current.reload = () => {
      isAsked = true;
      wake();
    };
    const unfollow = pulse.follow(() => {
      isDue ||= followsEvents;
    });
    function mark(failed: boolean): void {
      staleParts.set(staleParts.value + Number(failed) - Number(hasFailed));
      hasFailed = failed;
    }
    async function attempt(): Promise<void> {
      const [start, at] = [performance.now(), new Date().toISOString()];
      [isDue, isAsked] = [false, false];
      if (!followsEvents) setState((last) => ({ ...(last.key === key ? last : known()), isLoading: true }));
      const outcome = await latest.current.load(left.signal).then(
        (data) => ({ data, at }),
        (error: unknown) => ({ error }),
      );
      if (left.signal.aborted) return;
      loadedAt = performance.now();
      mark("error" in outcome && !isRefusal(outcome.error));
      restsUntil = loadedAt + Math.max(hasFailed ? RETRY_MS : 0, Math.min((loadedAt - start) * RESTS_PER_LOAD, 10_000));
      if ("data" in outcome) {
        answers.delete(key);
        answers.set(key, outcome);
        for (const old of [...answers.keys()].slice(0, -ANSWERS_KEPT)) answers.delete(old);
      }
      setState((last) => ({ ...(last.key === key ? last : known()), error: undefined, ...outcome, isLoading: false }));
    }
    void (async () => {
      while (!left.signal.aborted) {
        const now = performance.now();
        const isWanted = isDue || hasFailed || (now - loadedAt >= pollMs && !document.hidden);
        if ((isAsked || (isWanted && now >= restsUntil)) && !needsSignIn.value) await attempt();
        else
          await Promise.race([
            sleep(200),
            new Promise<void>((resolve) => {
              wake = resolve;
            }),
          ]);
      }
    })();
    return () => {
      left.abort();
      unfollow();
      mark(false);
    };
  }, [key, pollMs, followsEvents]);

  return { ...(state.key === key ? state : known()), reload: () => latest.current.reload() };
}
