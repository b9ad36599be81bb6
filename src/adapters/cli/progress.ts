export interface ProgressBar {
  show(done: number, total: number): void;
  clear(): void;
}

const WIDTH = 30;
const CLEAR_LINE = "\r\x1b[K";

/** Draws on a terminal, and leaves a pipe or a log file alone. */
export function progressBar(output: { isTTY?: boolean; write(text: string): unknown }, unit: string): ProgressBar {
  const draw = (line: string) => void (output.isTTY && output.write(CLEAR_LINE + line));
  return {
    show: (done, total) => draw(`[${"#".repeat((WIDTH * done) / total).padEnd(WIDTH, ".")}] ${done}/${total} ${unit}`),
    clear: () => draw(""),
  };
}

/** Counts the seconds while work of unknown length goes on. Quick work shows nothing. */
export async function whileWaiting<T>(label: string, work: Promise<T>, output = process.stderr): Promise<T> {
  if (!output.isTTY) return work;
  let seconds = 0;
  const timer = setInterval(() => output.write(`${CLEAR_LINE}${label}, ${++seconds} s`), 1000);
  try {
    return await work;
  } finally {
    clearInterval(timer);
    if (seconds > 0) output.write(CLEAR_LINE);
  }
}
