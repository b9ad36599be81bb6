import { DeconflictError, messageOf } from "../model/errors.js";
import type { Env } from "./sources.js";
import { baseUrl } from "./urls.js";

export const DEFAULT_URL = "http://127.0.0.1:7420";

export interface RemoteFlags {
  url?: string;
  token?: string;
}

export interface ServiceAddress {
  /** With no slash at the end. */
  url: string;
  /** A token's secret. */
  token?: string;
}

/** `deconflict hook` calls this directly, as it has no time to load the other settings. */
export function remoteOf(flags: RemoteFlags, env: Env = process.env): ServiceAddress {
  const token = (flags.token ?? env.DECONFLICT_TOKEN_SECRET)?.trim() || undefined;
  // fetch would refuse such a header with a message that quotes it.
  if (token && /[^ -~]/.test(token)) {
    const label = flags.token === undefined ? "DECONFLICT_TOKEN_SECRET" : "--token";
    throw new DeconflictError("startup", `${label}: expected a secret of printable ASCII characters`);
  }
  try {
    return { url: baseUrl(flags.url ?? (env.DECONFLICT_URL || DEFAULT_URL), { dir: "", home: "" }), token };
  } catch (cause) {
    throw new DeconflictError(
      "startup",
      `${flags.url === undefined ? "DECONFLICT_URL" : "--url"}: ${messageOf(cause)}`,
    );
  }
}
