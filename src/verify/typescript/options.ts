import { join, type ManifestObject, manifestsAbove, stringsIn } from "../../code/languages/typescript/manifests.js";
import { declaredVersion } from "../../code/languages/typescript/packages.js";
import { isRelative, rootDirOf } from "./imports.js";
import type { TsProject } from "./projects.js";
import { mounted, type SourceTree } from "./source-tree.js";

/** The options that bear on a check. The others concern output, are gone from the compiler, or turn checking off. */
const KEPT = `
  allowArbitraryExtensions allowJs allowUmdGlobalAccess allowUnreachableCode
  allowUnusedLabels checkJs customConditions erasableSyntaxOnly exactOptionalPropertyTypes experimentalDecorators
  isolatedModules jsx jsxFactory jsxFragmentFactory jsxImportSource moduleDetection moduleSuffixes
  noFallthroughCasesInSwitch noImplicitAny noImplicitOverride noImplicitReturns noImplicitThis
  noPropertyAccessFromIndexSignature noUncheckedIndexedAccess noUncheckedSideEffectImports noUnusedLocals
  noUnusedParameters preserveConstEnums reactNamespace resolveJsonModule rewriteRelativeImportExtensions skipLibCheck
  strict strictBindCallApply strictBuiltinIteratorReturn strictFunctionTypes strictNullChecks
  strictPropertyInitialization useDefineForClassFields useUnknownInCatchVariables verbatimModuleSyntax
`
  .trim()
  .split(/\s+/);

/** Node's types bring in this library, so code that has them may use it whatever its `lib`. */
const LEAST_LIBRARY = "es2020";
const OLD_TARGET = /^(?:es[3-7]|es201\d)?$/;
const STRICT_BASE = /^@tsconfig\/|strict|sindresorhus|total-typescript/;

const lowered = (value: unknown) => (typeof value === "string" ? value.toLowerCase() : "");

/** The release of the compiler that the project asks for. One that does not say is taken for the last of 5. */
function releaseOf(tree: SourceTree, { folder }: TsProject): number {
  const [, major = 5, minor = 9] =
    /(\d+)(?:\.(\d+))?/.exec(declaredVersion(tree.packages, folder, "typescript") ?? "") ?? [];
  return Number(major) + Number(minor) / 10;
}

function modulesOf({ options }: TsProject): ManifestObject {
  const [module, resolution] = [lowered(options.module), lowered(options.moduleResolution)];
  const node = [module, resolution].find((each) => /^node(?:next|1[68]|20)$/.test(each));
  if (node && !/^(?:node|node10|classic|bundler)$/.test(resolution)) return { module: node };
  // `bundler` finds all that the removed resolutions did, and `preserve` allows every form of import and export.
  return { module: "preserve", moduleResolution: "bundler" };
}

/** A relative entry is first sought from each `node_modules/@types` above, and may so lead back to a package of the tree. */
function typesOf(tree: SourceTree, { options, folder }: TsProject): string[] {
  const roots = manifestsAbove(tree.packages, folder, "package.json").map((path) =>
    join(path, "../node_modules/@types"),
  );
  return stringsIn(options.types).map((entry) => {
    const places = isRelative(entry) ? roots.map((root) => join(root, entry)) : [];
    // Of the packages above, the outermost is the one that is surely installed.
    const place = places.findLast((each) => tree.has(join(each, "package.json")));
    return place === undefined ? entry : mounted(place);
  });
}

/** A project's options, as this compiler needs them to judge the code as the project's own would. */
export function optionsFor(tree: SourceTree, project: TsProject, paths: Record<string, string[]>): ManifestObject {
  const { options, lostBases } = project;
  const release = releaseOf(tree, project);
  const target = lowered(options.target);
  const newestTarget = target === "" && (release >= 6 || lostBases.length > 0);
  const places = (name: string) => options[name] && stringsIn(options[name]).map(mounted);
  const place = (name: string) => stringsIn(options[name]).map(mounted)[0];
  return {
    strict: release >= 6 || lostBases.some((base) => STRICT_BASE.test(base)),
    noUncheckedSideEffectImports: release >= 6,
    ...(release < 4.4 && { useUnknownInCatchVariables: false }),
    ...(release < 5.6 && { strictBuiltinIteratorReturn: false }),
    ...(release < 6 && options.typeRoots !== undefined && { types: ["*"] }),
    ...(lostBases.length > 0 && { jsx: "preserve", skipLibCheck: true }),
    ...Object.fromEntries(KEPT.filter((name) => name in options).map((name) => [name, options[name]])),
    ...modulesOf(project),
    ...(options.types !== undefined && { types: typesOf(tree, project) }),
    allowImportingTsExtensions: true,
    target: newestTarget ? "esnext" : OLD_TARGET.test(target) ? LEAST_LIBRARY : target,
    lib: options.lib && [...stringsIn(options.lib), LEAST_LIBRARY],
    noLib: options.noLib,
    paths: Object.fromEntries(Object.entries(paths).map(([alias, targets]) => [alias, targets.map(mounted)])),
    rootDirs: places("rootDirs"),
    typeRoots: places("typeRoots"),
    // With these, an import of a referred project's output leads to its source.
    rootDir: mounted(rootDirOf(project)),
    outDir: place("outDir"),
    declarationDir: place("declarationDir"),
  };
}
