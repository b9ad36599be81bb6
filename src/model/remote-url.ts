/** Where a mirror is fetched from, taken apart so that a password goes only where it is needed. */
export interface RemoteUrl {
  /** Safe to log and to show. */
  shown: string;
  /** What git is given. It holds no password. */
  address: string;
  login?: { user: string; password: string };
  /** Every spelling of what must not be repeated from git's messages. */
  secrets: string[];
}

const SCHEME = /^([a-z][a-z0-9+.-]*):\/\//i;
const SCHEMES = ["https", "http", "ssh", "git", "file"];
/** As for git, a colon before the first slash means `[user@]host:path`. */
const SCP_LIKE = /^[^/:]+:/;
const SCP_HOST = /^(?:\w[^@/:]*@)?\w[\w.-]*:(?!:)[^@/]*(?:\/.*)?$/;
/** A password with a bare `/`, `?` or `#` would be read as a port and a path, and so be shown. */
const BROKEN_LOGIN = /^[^/]*\/\/[^/@]*:[^@]*[/?#][^@]*@/;

export function isRemoteUrl(text: string): boolean {
  return SCP_LIKE.test(text);
}

/** Its errors never quote the text. */
export function parseRemoteUrl(text: string): RemoteUrl {
  const scheme = SCHEME.exec(text)?.[1]?.toLowerCase();
  if (scheme === undefined) {
    if (SCP_HOST.test(text)) return { shown: text, address: text, secrets: [] };
    throw new Error("expected a URL, or [USER@]HOST:PATH; start a folder's name with ./ if it holds a colon");
  }
  if (!SCHEMES.includes(scheme)) throw new Error(`cannot fetch over ${scheme}; use one of ${SCHEMES.join(", ")}`);
  if (scheme === "file") return { shown: text, address: text, secrets: [] };
  if (!URL.canParse(text) || BROKEN_LOGIN.test(text) || !new URL(text).hostname)
    throw new Error("the repository's URL is not valid; percent-encode any special character in its password");
  const url = new URL(text);
  if (scheme.startsWith("http")) return webUrl(url);
  if (url.password) throw new Error(`git takes no password in a ${scheme}:// URL; use a key, or https`);
  return { shown: text, address: text, secrets: [] };
}

/** A token is often written as the user's name, so that is not shown either. */
function webUrl(url: URL): RemoteUrl {
  const { username, password, search } = url;
  const shown = url.origin + url.pathname;
  const secrets = [password || username, search].filter(Boolean).flatMap((secret) => [secret, decoded(secret)]);
  if (!password) return { shown, address: url.href, secrets };
  return { shown, address: shown + search, login: { user: decoded(username), password: decoded(password) }, secrets };
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Also hides a login that git's config put into a URL. */
export function withoutSecrets(message: string, { secrets }: RemoteUrl): string {
  return secrets.reduce((text, secret) => text.replaceAll(secret, "***"), message.replace(/:\/\/[^/\s]*@/g, "://"));
}
