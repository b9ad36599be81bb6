/** The handlers stay on: under npm, one Ctrl-C arrives twice, and the second must not cut the shutdown short. */
export function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => resolve());
  });
}
