import { asObject, join, manifestAt, manifestsAbove, stringsIn } from "../../code/languages/typescript/manifests.js";
import { isGlobal } from "../../code/languages/typescript/outside.js";
import type { ProjectReport } from "./compiler.js";
import type { Complaint } from "./complaint.js";
import type { Imports } from "./imports.js";
import { STAND_INS } from "./layout.js";
import type { TsProject } from "./projects.js";
import type { SourceTree } from "./source-tree.js";

/** `noise` only says that a dependency is missing; `unsure` may follow from that. */
export type Standing = "noise" | "unsure" | "sure";

const MODULE_NOT_FOUND = new Set([2307, 2664, 2732, 2792, 2882]);
const NAME_NOT_FOUND = new Set([2304, 2503, 2552, 2662, 2663, 2833]);
/** The types of Node, a test runner, JSX or a JavaScript module are missing. */
const TYPES_NOT_FOUND = new Set([
  2354, 2580, 2581, 2582, 2583, 2584, 2591, 2592, 2593, 2602, 2688, 2867, 2868, 2874, 2875, 2879, 7016, 7026,
]);
const DECLARED_TWICE = new Set([2300, 2403, 2451]);
const IMPLICIT_ANY = new Set([
  2347, 2578, 2683, 7005, 7006, 7010, 7011, 7017, 7019, 7022, 7023, 7024, 7031, 7034, 7053,
]);
/** A value is `unknown`, or is not narrowed, when the call that would infer, assert or exit has no type. */
const NOT_NARROWED = new Set([
  2355, 2366, 2454, 2531, 2532, 2533, 2534, 2571, 2698, 2721, 2722, 2723, 7029, 7030, 18046, 18047, 18048, 18049,
]);
/** A class or an interface lacks what it would inherit, or a module what it would pass on. */
const NOT_INHERITED = new Set([2305, 2339, 2353, 2551, 2559, 2561, 2607, 2614, 2694, 2724, 2786, 4112, 4113]);
/** Also JSX's `key`, and an assertion about a type, which does not say what it found instead. */
const VAGUE_TYPE =
  /\b(?:any|unknown|never|IntrinsicAttributes)\b|'\{\}'|'(?:undefined|null)' is not assignable|Property 'key' |constraint '(?:true|false)'/;
/** The libraries of TypeScript 5.7 and 5.9 tell buffers apart that were one type before. */
const BUFFER_KINDS = /\b(?:ArrayBufferLike|SharedArrayBuffer)\b/;
/** Code that is there for a test to work on need not compile. */
const SAMPLE = /(?:^|\/)_*(?:test-?)?(?:fixtures?|testdata)_*\//i;
/** Dependencies add members to other types that the tree does not declare, such as `Window` and `ImportMeta`. */
const CLOSED_TYPE = /^(?:[{"\d]|(?:string|number|boolean|bigint|void|true|false|Promise|Map|Set)$)/;
const TIMER_MEMBER = /^Property '(?:ref|unref|hasRef|refresh)'/;
const ASSET =
  /[?!]|\.(?![cm]?[jt]sx?$|json$)(?:s?css|less|sass|styl|svg|png|jpe?g|gif|webp|avif|ico|vue|svelte|astro|mdx?|html|txt|ya?ml|wasm|node|graphql|gql|woff2?|ttf|mp[34])$/;
const GENERATED = /(?:^|[/._-])(?:gen|generated|dist|build|out|node_modules)(?:$|[/._-])/;

export const isRoutine = ({ code }: Complaint): boolean => IMPLICIT_ANY.has(code) || MODULE_NOT_FOUND.has(code);

const quotedIn = (text: string) => /'([^']*)'/.exec(text)?.[1] ?? "";

/** Tells the errors of a tree from those that its missing dependencies cause. */
export class Doubts {
  readonly #lacksDependencies: boolean;

  constructor(
    private readonly tree: SourceTree,
    private readonly imports: Imports,
    reports: ProjectReport[],
  ) {
    this.#lacksDependencies = reports.some(
      ({ project, complaints }) =>
        this.#lacksAmbientTypes(project) || complaints.some((each) => this.#ofAbsence(project, each) === "noise"),
    );
  }

  standingOf(project: TsProject, complaint: Complaint): Standing {
    const standing = this.#ofAbsence(project, complaint);
    if (standing === "noise") return standing;
    const hasGuessedOptions = project.lostBases.length > 0;
    if (hasGuessedOptions || SAMPLE.test(complaint.path) || BUFFER_KINDS.test(complaint.text)) return "unsure";
    return standing ?? (this.#lacksDependencies && this.#mayFollow(complaint) ? "unsure" : "sure");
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
    if (!NAME_NOT_FOUND.has(code)) return undefined;
    if (isGlobal(name)) return "noise";
    return this.#lacksAmbientTypes(project) && !this.#names().declared.has(name) ? "unsure" : "sure";
  }

  #mayFollow({ code, text }: Complaint): boolean {
    if (IMPLICIT_ANY.has(code) || NOT_NARROWED.has(code) || VAGUE_TYPE.test(text)) return true;
    if (!NOT_INHERITED.has(code)) return false;
    const { declared, open } = this.#names();
    const type = /\btype '(?:typeof )?([\w$]+|[{"])/.exec(text)?.[1];
    if (type === undefined || TIMER_MEMBER.test(text)) return true;
    return declared.has(type) && !isGlobal(type) ? open.has(type) : !CLOSED_TYPE.test(type);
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

  /** The names that the tree declares, and those of them that build on other types. */
  #names(): { declared: Set<string>; open: Set<string> } {
    return this.tree.remember("declared names", () => {
      const [declared, open] = [new Set<string>(), new Set<string>()];
      for (const path of this.tree.paths) {
        const content = this.tree.text(path)?.content ?? "";
        for (const [, name = "", rest = ""] of content.matchAll(
          /\b(?:function|class|interface|type|enum|const|let) ([\w$]+)(?=([^{;]{0,200}))/g,
        )) {
          declared.add(name);
          if (/\bextends\b|&/.test(rest)) open.add(name);
        }
      }
      return { declared, open };
    });
  }
}
