import { memoized } from "../../base/collections.js";
import { folderOf, nameOf } from "../analysis/snapshot.js";
import type { Constants, Language } from "../language.js";
import { asLanguage } from "../light/as-language.js";
import type { LightLanguage } from "../light/language.js";
import { go } from "./go/language.js";
import { java } from "./java/language.js";
import { LIGHT_LANGUAGES } from "./light/index.js";
import { python } from "./python/language.js";
import { rust } from "./rust/language.js";
import { typescript } from "./typescript/language.js";

/** The languages whose names are resolved through scopes and imports. */
export const LANGUAGES: Language[] = [typescript, python, go, java, rust];

export const ALL_LANGUAGES: Language[] = [...LANGUAGES, ...LIGHT_LANGUAGES.map(asLanguage)];

/** Programming languages that no module reads. A changed file in one is named in a warning. */
const UNSUPPORTED =
  /\.(?:fs|vb|swift|kts|scala|groovy|clj|ex|exs|erl|hs|ml|lua|pl|pm|r|jl|dart|zig|nim|m|mm|vue|svelte|astro|sol|pyx|coffee|elm)$/i;
/** The light and unsupported languages in which migrations are written. */
const OTHER_MIGRATION = /\.(?:rb|kt|scala|groovy|php|exs|cs)$/;

const BY_EXTENSION = new Map(
  ALL_LANGUAGES.flatMap((language) => language.extensions.map((extension) => [extension, { language, extension }])),
);

export const sourceKindOf = memoized((path): { language: Language; extension: string } | undefined => {
  const last = path.lastIndexOf(".");
  return (
    BY_EXTENSION.get(path.slice(Math.max(0, path.lastIndexOf(".", last - 1)))) ??
    BY_EXTENSION.get(path.slice(Math.max(0, last)))
  );
});

export const lightLanguageOf = (path: string): LightLanguage | undefined => sourceKindOf(path)?.language.light;

export const isUnsupportedSource = (path: string): boolean => !sourceKindOf(path) && UNSUPPORTED.test(path);

export const constantsOf = memoized(
  (path): Constants | undefined => LANGUAGES.find(({ constants }) => constants.files.test(path))?.constants,
);

export const essenceOf = memoized(
  (path): Language["essence"] => LANGUAGES.find(({ essence }) => essence?.files.test(path))?.essence,
);

const matching = (kind: "testFiles" | "manifests" | "moduleSettings" | "vendored") =>
  memoized((path) => LANGUAGES.some((language) => language[kind]?.test(path)));

export const isTestFile = matching("testFiles");
export const isManifest = matching("manifests");
export const holdsModuleSettings = matching("moduleSettings");
export const isVendored = matching("vendored");

export const mayBeMigration = (name: string): boolean =>
  OTHER_MIGRATION.test(name) || LANGUAGES.some(({ migrationFiles }) => migrationFiles.test(name));

// Projects borrow these names from other languages, as Deno's do `mod.ts`.
const INDEXES = LANGUAGES.flatMap(({ indexName }) => indexName ?? []);
const BARRELS = [...INDEXES, ...LANGUAGES.flatMap(({ barrelNames = [] }) => barrelNames)];

const stemOf = (path: string) => nameOf(path).split(".", 1)[0] ?? "";

export const mayBeBarrel = (path: string): boolean => BARRELS.includes(stemOf(path));

/** The word by which an import names a file. */
export const importNameOf = (path: string): string =>
  INDEXES.includes(stemOf(path)) ? nameOf(folderOf(path)) : stemOf(path);
