import { words } from "../languages/common.js";
import { isManifest, isTestFile } from "../languages/registry.js";

/** `db.pool_size`, `DB_POOL_SIZE` and `dbPoolSize` have the same words. */
export function wordsOf(text: string): string[] {
  const spaced = text.replace(/(\p{Ll}|\d)(?=\p{Lu})|(\p{Lu})(?=\p{Lu}\p{Ll})/gu, "$1$2 ");
  return spaced.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** Words that many unrelated settings are made of. */
const GENERIC = words(`api app application base build code config count data debug default description dir enabled env
  file format host http id image index interval key kind label level limit log logging main max message min mode ms name
  number options package path port prefix project seconds server service settings size status tag target timeout title
  type url value version`);
/** Under any parent, these say what a thing is and not how it is set. */
const DESCRIPTIVE = words("description id image kind label name summary tag title type version");

const spelling = (key: string[]) => key.flatMap(wordsOf).join(" ");
const isVariable = (key: string[]) => /^[A-Z][A-Z\d_]+$/.test(key.at(-1) ?? "");

export function isDistinctive(key: string[]): boolean {
  const all = key.flatMap(wordsOf);
  if (DESCRIPTIVE.has(key.at(-1)?.split(".").at(-1)?.toLowerCase() ?? "")) return false;
  return all.length > 1 && all.some((word) => !GENERIC.has(word));
}

/** Whether two files' keys are certainly one. An environment variable is the same wherever a manifest nests it. */
export function isSameKey(a: string[], b: string[]): boolean {
  const nests = (outer: string[], other: string[]) =>
    isVariable(outer) && spelling(outer.slice(-1)) === spelling(other);
  return spelling(a) === spelling(b) || nests(a, b) || nests(b, a);
}

/** Whether two files' keys are likely one: a distinctive key is all or the end of the other, or both are one variable. */
export function isLikelySameKey(a: string[], b: string[]): boolean {
  const ends = (long: string[], short: string[]) =>
    isDistinctive(short) && long.some((_, from) => spelling(long.slice(from)) === spelling(short));
  return ends(a, b) || ends(b, a) || (isVariable(a) && isVariable(b) && ends(a, b.slice(-1)));
}

const ENVIRONMENTS = new Map(
  ["prod production prd live", "dev development develop", "staging stage stg", "test testing", "local", "qa", "uat"]
    .concat("ci", "preprod", "preview", "sandbox", "canary", "demo")
    .flatMap((names) => names.split(" ").map((name) => [name, names] as const)),
);

/** The environments that a file and a key's parents name, in a form that can be compared. */
export function environmentOf(path: string, key: string[]): string {
  const known = [path, ...key.slice(0, -1)]
    .flatMap(wordsOf)
    .flatMap((word) => ENVIRONMENTS.get(word.replace(/\d+$/, "")) ?? []);
  const placed = /(?:^|\/)(?:(?:environments|envs|overlays|regions)\/|\.env\.(?!example|sample|template|dist))([^/.]+)/;
  const own = known.length > 0 ? undefined : placed.exec(path)?.[1];
  return own ?? [...new Set(known)].sort().join();
}

const SAMPLES = /(^|\/)_*(tests?|specs?|testdata|fixtures?|mocks|snapshots|examples?|samples?)_*\//i;
const TRANSLATIONS = /(^|\/)(i18n|l10n|locales?|langs?|translations?)\/|(^|\/)messages[\w-]*\.(properties|json)$/i;
const MANIFESTS = /(^|\/)composer\.json$|^\.github\//;

export const isSample = (path: string): boolean => SAMPLES.test(path);
export const holdsTranslations = (path: string): boolean => TRANSLATIONS.test(path);

/** Files whose keys are their own, however much they look like another file's. */
export function standsAlone(path: string): boolean {
  return (
    isTestFile(path) || isManifest(path) || [SAMPLES, TRANSLATIONS, MANIFESTS].some((pattern) => pattern.test(path))
  );
}
