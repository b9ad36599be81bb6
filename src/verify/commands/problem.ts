export type UnworkableCode =
  "setup_failed" | "command_not_found" | "verifier_timeout" | "report_missing" | "disk_limit" | "verifier_crashed";

/** Why a verifier could not work. */
export class Unworkable extends Error {
  constructor(
    readonly code: UnworkableCode,
    message: string,
  ) {
    super(message);
  }
}
