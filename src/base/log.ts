import { type DestinationStream, type Logger, pino } from "pino";

/** JSON lines, on standard output by default. */
export function createLog(level: string, stream?: DestinationStream): Logger {
  return pino(
    { level, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
    stream,
  );
}
