import { uniqueBy } from "../../../base/collections.js";
import type { Break, FileGap, TreeChange } from "../../analysis/change.js";
import type { Sources } from "../../analysis/session.js";
import { nameOf, type Snapshot } from "../../analysis/snapshot.js";
import { type Outlines, partsOf, quoteAt, type SourceSpot } from "../outlines.js";
import type { Encounter } from "../screened.js";
import { usedButGone } from "../wording.js";
import { dotted, isProtoFile, type ProtoOutline } from "./outline.js";

/** A use of a type, or an import, in one tree. */
interface Reference extends SourceSpot {
  /** It outlasts a move of the file and a change of its package. */
  key: string;
  name: string;
  isImport: boolean;
  /** The file that supplies it. */
  target?: string;
}

/** The types of the compiler's own files, where they are not just the file's name. */
const WELL_KNOWN: Record<string, string[]> = {
  field_mask: ["FieldMask"],
  struct: ["Struct", "Value", "ListValue", "NullValue"],
  wrappers: ["Double", "Float", "Int64", "UInt64", "Int32", "UInt32", "Bool", "String", "Bytes"].map(
    (of) => `${of}Value`,
  ),
  any: ["Any"],
  duration: ["Duration"],
  empty: ["Empty"],
  timestamp: ["Timestamp"],
};

/** Include paths are not known, so a root above the importer is preferred, and else any. */
function filesImported(tree: Snapshot, importer: string, name: string): string[] {
  const all = tree.filesNamed(nameOf(name)).filter((path) => `/${path}`.endsWith(`/${name}`) && path !== importer);
  const above = all.filter((path) => importer.startsWith(path.slice(0, -name.length)));
  return above.length > 0 ? above : all;
}

export class ProtoReferences {
  constructor(
    private readonly sources: Sources,
    private readonly outlines: Outlines<ProtoOutline>,
  ) {}

  /** What holds on one side, and no longer in the merge. */
  async breaks({ first, second, merged, gaps }: Encounter, paths: string[]): Promise<Break[]> {
    const failing = (await this.#inTree(merged, paths, gaps)).filter(({ target }) => !target);
    if (failing.length === 0) return [];
    const [left, right] = [await this.#inTree(first.after, paths, gaps), await this.#inTree(second.after, paths, gaps)];
    const old = new Set([...left, ...right].filter(({ target }) => !target).map(({ key, path }) => `${key} ${path}`));
    const fresh = failing.filter(({ key, path }) => !old.has(`${key} ${path}`));
    const unimported = new Set(fresh.filter(({ isImport }) => isImport).map(({ path }) => path));
    const causes = fresh.filter(({ isImport, path }) => isImport || !unimported.has(path));
    const breaks: Break[] = [];
    for (const { key, path } of uniqueBy(causes, ({ name }) => name)) {
      const [one, two] = [left, right].map((side) => {
        const alike = side.filter((each) => each.key === key && each.target);
        return alike.find((each) => each.path === path) ?? alike.find((each) => !merged.has(each.path));
      });
      const [use, user, other] = two ? [two, second, first] : [one, first, second];
      if (use && !(use.isImport && (await this.#takesFromOutside(other, use.name))))
        breaks.push(await this.#breakOf(use, user, other));
    }
    return breaks;
  }

  /** A copy of someone else's file may be deleted in favour of a dependency, and its imports then stay. */
  async #takesFromOutside({ after }: TreeChange, name: string): Promise<boolean> {
    if (name.startsWith("google/")) return true;
    const files = await this.outlines.read(after, after.filesBelow("").filter(isProtoFile));
    return partsOf(files, ({ imports }) => imports).some(
      (each) => each.name === name && filesImported(after, each.path, name).length === 0,
    );
  }

  async #breakOf(use: Reference, user: TreeChange, other: TreeChange): Promise<Break> {
    const { name, target = "", isImport } = use;
    const wasEdited = other.paths.includes(target);
    const deed = isImport
      ? "removed or moved that file"
      : wasEdited
        ? "removed, renamed or moved it"
        : "removed the import that supplies it";
    const path = wasEdited ? target : (other.paths.find((each) => each === use.path) ?? other.paths.find(isProtoFile));
    const text = wasEdited || isImport ? `no longer has ${name}` : `no longer imports ${target}`;
    return usedButGone(name, deed, [
      await quoteAt(this.sources, user, use),
      { side: other, path: path ?? target, line: 0, text },
    ]);
  }

  async #inTree(tree: Snapshot, paths: string[], gaps: FileGap[]): Promise<Reference[]> {
    const files = [...(await this.outlines.read(tree, paths, gaps))];
    return (await Promise.all(files.map(([path, file]) => (file ? this.#inFile(tree, path, file, gaps) : [])))).flat();
  }

  async #inFile(tree: Snapshot, path: string, file: ProtoOutline, gaps: FileGap[]): Promise<Reference[]> {
    const imports = file.imports.map(({ name, line }) => {
      return { key: `import ${name}`, name, path, line, isImport: true, target: filesImported(tree, path, name)[0] };
    });
    const types = await this.#visibleTypes(tree, path, gaps);
    if (!types) return imports;
    const uses = file.uses.map(({ scope, name, line }) => {
      const scopes = name.startsWith(".") ? [] : dotted(file.package, scope).split(".");
      const fullNames = [...scopes.map((_, at) => dotted(...scopes.slice(0, at + 1), name)), name.replace(/^\./, "")];
      const target = fullNames.map((each) => types.get(each)).findLast(Boolean);
      return { key: `${scope} ${name}`, name, path, line, isImport: false, target };
    });
    return [...imports, ...uses];
  }

  /** The file of each type that `start` can name. Undefined if one of them cannot be read. */
  async #visibleTypes(tree: Snapshot, start: string, gaps: FileGap[]): Promise<Map<string, string> | undefined> {
    const types = new Map<string, string>();
    const visible = new Set([start]);
    for (const path of visible) {
      const file = (await this.outlines.read(tree, [path], gaps)).get(path);
      if (!file) return undefined;
      for (const { kind, scope, name } of file.entries)
        if (kind === "type") types.set(dotted(file.package, scope, name), path);
      for (const { name } of file.imports.filter(({ isPublic }) => isPublic || path === start)) {
        for (const each of filesImported(tree, path, name)) visible.add(each);
        const known = Object.entries(WELL_KNOWN).find(([stem]) => name === `google/protobuf/${stem}.proto`);
        for (const type of known?.[1] ?? []) types.set(`google.protobuf.${type}`, name);
      }
    }
    return types;
  }
}
