import { useEffect } from "preact/hooks";
import type { Matrix, Train } from "../../model/fleet.js";
import { post } from "../api.js";
import { type Live, pulse, useLive } from "../live.js";
import { useShared } from "../store.js";

const PROBE_MS = 2000;
const PROBE_TIMEOUT_MS = 30_000;
const COMPARE_TIMEOUT_MS = 1_800_000;
/** A comparison is not repeated unasked until this many times its length has passed. */
const RESTS_PER_COMPARISON = 10;
/** Most events change no comparison, so one that follows them can wait longer. */
const REST_AFTER_EVENT_MS = 10_000;

export function ask<Answer>(path: string, body: object, left: AbortSignal, timeoutMs = COMPARE_TIMEOUT_MS) {
  return post<Answer>(path, body, AbortSignal.any([left, AbortSignal.timeout(timeoutMs)]));
}

/** Where the refs are now. A branch that moves causes no event. */
export function useTips(request: object): Live<Matrix> {
  const body = { ...request, resolve_only: true };
  return useLive(`tips ${JSON.stringify(body)}`, (left) => ask<Matrix>("matrix", body, left, PROBE_TIMEOUT_MS), {
    pollMs: PROBE_MS,
    followsEvents: false,
  });
}

export interface FleetComparison<Answer> extends Live<Answer> {
  /** The refs that have moved, come or gone since. */
  moved: string[];
  /** Why it cannot be told whether any have. */
  doubt: unknown;
}

function movedBetween(then: Matrix | Train, now: Matrix): string[] {
  if (!then.commits || !now.commits) return [];
  const [before, after] = [new Map(Object.entries(then.commits)), new Map(Object.entries(now.commits))];
  const refs = [...new Set([...before.keys(), ...after.keys()])].filter((ref) => before.get(ref) !== after.get(ref));
  return then.base_sha === now.base_sha ? refs : [now.base_ref, ...refs];
}

/** A costly answer, which is computed again only when it may have changed. */
export function useComparison<Answer extends Matrix | Train>(
  path: string,
  body: object,
  tips: Live<Matrix>,
): FleetComparison<Answer> {
  async function load(left: AbortSignal) {
    async function compare() {
      const [start, seq] = [performance.now(), pulse.value];
      const answer = await ask<Answer>(path, body, left);
      return { answer, seq, start, end: performance.now() };
    }
    // Tabs take turns, or slow answers would hold all six of their connections. Only a secure context has locks.
    return navigator.locks ? await navigator.locks.request(path, { signal: left }, compare) : compare();
  }
  const live = useLive(`${path} ${JSON.stringify(body)}`, load, { followsEvents: false });
  const { data, at = "", error, isLoading } = live;
  const seq = useShared(pulse);
  const isProbedSince = (tips.at ?? "") > at;
  const moved = data && tips.data && isProbedSince ? movedBetween(data.answer, tips.data) : [];
  const hasMoved = moved.length > 0;
  const isDue = hasMoved || data?.seq !== seq || Boolean(data?.answer.error || data?.answer.unchecked.length);

  // Each probe is a chance to go again.
  useEffect(() => {
    if (!data || !isDue || isLoading || error || document.hidden) return;
    const rest = Math.max((data.end - data.start) * RESTS_PER_COMPARISON, hasMoved ? 0 : REST_AFTER_EVENT_MS);
    if (performance.now() >= data.end + rest) live.reload();
  }, [tips.at]);

  const doubt = tips.error ?? (isProbedSince && tips.data?.error ? new Error(tips.data.error) : undefined);
  return { ...live, data: data?.answer, moved, doubt: error || data?.answer.error ? undefined : doubt };
}
