const TURN_MS = 8;

const waiting: (() => void)[] = [];
/** When work that paces itself began in this turn of the event loop. */
let since: number | undefined;

function beginTurn(): void {
  since = performance.now();
  setImmediate(() => {
    since = undefined;
    if (waiting.length > 0) beginTurn();
    waiting.shift()?.();
  });
}

/**
 * Awaited inside a long loop, it gives other requests a turn now and then. All such loops share one allowance, since
 * many that each kept to their own would still hold up everything else.
 */
export function pace(): Promise<void> | undefined {
  if (since === undefined) return void beginTurn();
  return performance.now() - since < TURN_MS ? undefined : new Promise((resolve) => waiting.push(resolve));
}
