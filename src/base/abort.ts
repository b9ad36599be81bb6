/** Stops waiting on an abort. Only for work that can do no harm by going on. */
export function unlessAborted<Value>(work: Promise<Value>, ...signals: AbortSignal[]): Promise<Value> {
  return new Promise((resolve, reject) => {
    const leave = () => reject(signals.find(({ aborted }) => aborted)?.reason);
    if (signals.some(({ aborted }) => aborted)) leave();
    for (const signal of signals) signal.addEventListener("abort", leave);
    work.then(resolve, reject).finally(() => {
      for (const signal of signals) signal.removeEventListener("abort", leave);
    });
  });
}
