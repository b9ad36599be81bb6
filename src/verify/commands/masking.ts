import { looksSecret, MASK, namesSecret } from "../../code/secrets.js";
import type { ServiceEnv } from "./sandbox.js";

/** A shorter value, such as `1` or `true`, would be masked where it is no secret. */
const SHORTEST_SECRET = 6;

const SHAPES: [RegExp, string][] = [
  [/(?<=:\/\/)[^\s/@]{1,500}@/g, `${MASK}@`],
  [/\b(Bearer|Basic) (?=[a-z]*[^a-z\s])[\w.~+/=-]{12,}/g, `$1 ${MASK}`],
  [/\b(?:[sprw]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|whsec_|npm_(?!config)|hf_|AIza|eyJ)[\w.-]{16,}/g, MASK],
  [/\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g, MASK],
  [/(-----BEGIN [A-Z ]*PRIVATE KEY-----)(?:[\s\w+/=]|\\n)*/g, `$1${MASK}`],
  [/^[ \t]*(?=[a-z\d+/]*[A-Z])[A-Za-z\d+/]{64,}=*$/gm, MASK],
];
/** `NAME=value` and `"name": "value"`. A bare `token: x` is more often a compiler's. */
const ASSIGNMENT = /(?<![\w-])([\w-]{1,60})(=["']?|["']?: ?["'])([^\s"'&]{6,})/g;

function secretsIn(env: ServiceEnv): string[] {
  return Object.entries(env).flatMap(([name, value = ""]) => {
    const passwords = [...value.matchAll(/:\/\/[^\s/:@]*:([^\s/@]+)@/g)].map(([, password = ""]) => password);
    // A list of tokens may be printed one at a time, and a key one line at a time.
    if (namesSecret(name) && !name.endsWith("PWD")) return [value, ...value.split(/[\s,]+/), ...passwords];
    if (value.startsWith("/")) return [];
    return looksSecret(value) || namesSecret(name) ? [value, ...passwords] : passwords;
  });
}

/**
 * Masks the secret values of these environments, and whatever has the shape of a credential. `maskSecrets` is too eager
 * for a tool's output: it takes a path such as `src/api/v2/users.ts` for a key.
 */
export function maskerOf(...envs: ServiceEnv[]): (text: string) => string {
  const secrets = envs.flatMap(secretsIn).filter(({ length }) => length >= SHORTEST_SECRET);
  const values = [...new Set(secrets)].sort((a, b) => b.length - a.length);
  return (text) => {
    let masked = text;
    for (const value of values) masked = masked.replaceAll(value, MASK);
    for (const [shape, mask] of SHAPES) masked = masked.replace(shape, mask);
    return masked.replace(ASSIGNMENT, (whole, name: string, sign: string) =>
      namesSecret(name) ? name + sign + MASK : whole,
    );
  };
}
