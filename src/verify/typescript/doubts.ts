import { asObject, join, manifestAt, manifestsAbove, stringsIn } from "../../code/languages/typescript/manifests.js";
import { isGlobal } from "../../code/languages/typescript/outside.js";
import type { ProjectReport } from "./compiler.js";
import type { Complaint } from "./complaint.js";
import type { Imports } from "./imports.js";
import { STAND_INS } from "./layout.js";
import type { TsProject } from "./projects.js";
import type { SourceTree } from "./source-tree.js";
import { IMPLICIT_ANY, Symptoms } from "./symptoms.js";

/** `noise` only says that a dependency is missing; `unsure` may follow from that. */
export type Standing = "noise" | "unsure" | "sure";

const MODULE_NOT_FOUND = new Set([2307, 2664, 2732, 2792, 2882]);
const NAME_NOT_FOUND = new Set([2304, 2503, 2552, 2662, 2663, 2833]);
/** The types of Node, a test runner, JSX or a JavaScript module are missing. */
const TYPES_NOT_FOUND = new Set([
  2354, 2580, 2581, 2582, 2583, 2584, 2591, 2592, 2593, 2602, 2688, 2867, 2868, 2874, 2875, 2879, 7016, 7026,
]);
const DECLARED_TWICE = new Set([2300, 2403, 2451]);
/** The libraries of TypeScript 5.7 and 5.9 tell buffers apart that were one type before. */
const BUFFER_KINDS = /\b(?:ArrayBufferLike|SharedArrayBuffer)\b/;
/** Code that is there for a test to work on need not compile. */
const SAMPLE = /(?:^|\/)_*(?:test-?)?(?:fixtures?|testdata)_*\//i;
const ASSET =
  /[?!]|\.(?![cm]?[jt]sx?$|json$)(?:s?css|less|sass|styl|svg|png|jpe?g|gif|webp|avif|ico|vue|svelte|astro|mdx?|html|txt|ya?ml|wasm|node|graphql|gql|woff2?|ttf|mp[34])$/;
const GENERATED = /(?:^|[/._-])(?:gen|generated|dist|build|out|node_modules)(?:$|[/._-])/;

export const isRoutine = ({ code }: Complaint): boolean => IMPLICIT_ANY.has(code) || MODULE_NOT_FOUND.has(code);

const quotedIn = (text: string) => /'([^']*)'/.exec(text)?.[1] ?? "";

/**
 * Tells the errors of a tree from those that its missing dependencies cause.
 * These are unsure:
 * - an implicit `any`, an `unknown` value, or an unused `@ts-expect-error`;
 * - a possible `null` within 40 lines after an assertion, a guard or an assignment;
 * - a missing member of a type that builds on a dependency's, or that dependencies add to, such as `Window`;
 * - an import of a file that looks generated, and anything in a `fixtures` or `testdata` folder;
 * - every error of a project that extends a config which the tree does not have.
 */
export class Doubts {
  readonly #lacksDependencies: boolean;
  readonly #symptoms: Symptoms;

  constructor(
    private readonly tree: SourceTree,
    private readonly imports: Imports,
    reports: ProjectReport[],
  ) {
    const absences = reports.flatMap(({ project, complaints }) =>
      complaints.filter((each) => this.#ofAbsence(project, each) === "noise"),
    );
    this.#lacksDependencies = absences.length > 0 || reports.some(({ project }) => this.#lacksAmbientTypes(project));
    this.#symptoms = new Symptoms(tree, absences);
  }

  standingOf(project: TsProject, complaint: Complaint): Standing {
    const standing = this.#ofAbsence(project, complaint);
    if (standing === "noise") return standing;
    const hasGuessedOptions = project.lostBases.length > 0;
    if (hasGuessedOptions || SAMPLE.test(complaint.path) || BUFFER_KINDS.test(complaint.text)) return "unsure";
    if (NAME_NOT_FOUND.has(complaint.code))
      return this.#lacksAmbientTypes(project) && !this.#symptoms.isDeclared(quotedIn(complaint.text))
        ? "unsure"
        : "sure";
    return standing ?? (this.#lacksDependencies && this.#symptoms.include(complaint) ? "unsure" : "sure");
  }

  /** For an error that says that something cannot be found. */
  #ofAbsence(project: TsProject, { path, code, text }: Complaint): Standing | undefined {
    if (TYPES_NOT_FOUND.has(code)) return "noise";
    const name = quotedIn(text);
    if (DECLARED_TWICE.has(code) && STAND_INS.includes(name)) return "noise";
    if (MODULE_NOT_FOUND.has(code)) {
      const places = this.imports.placesOf(project, path, name).filter((place) => !/^\.\.|node_modules\//.test(place));
      if (places.length === 0 || ASSET.test(name)) return "noise";
      const mayBeBuilt = (place: string) => GENERATED.test(place) || this.tree.below(join(place, "..")).length === 0;
      return places.some((place) => this.imports.fileAt(place)) || places.every(mayBeBuilt) ? "unsure" : "sure";
    }
    return NAME_NOT_FOUND.has(code) && isGlobal(name) ? "noise" : undefined;
  }

  #lacksAmbientTypes({ folder, options }: TsProject): boolean {
    if (options.types !== undefined) return stringsIn(options.types).length > 0;
    return this.tree.remember(`ambient ${folder}`, () =>
      manifestsAbove(this.tree.packages, folder, "package.json")
        .map((path) => manifestAt(this.tree.packages, path))
        .flatMap((manifest) =>
          Object.keys({ ...asObject(manifest.dependencies), ...asObject(manifest.devDependencies) }),
        )
        .some((name) => name.startsWith("@types/")),
    );
  }
}
