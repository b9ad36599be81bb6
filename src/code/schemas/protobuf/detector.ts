import type { Detector } from "../../analysis/change.js";
import type { Sources } from "../../analysis/session.js";
import { nameOf } from "../../analysis/snapshot.js";
import { Outlines } from "../outlines.js";
import { addMutual, type PlainStakes, screened } from "../screened.js";
import { protoClashes } from "./clashes.js";
import { dotted, isProtoFile, outlineProto, type ProtoOutline } from "./outline.js";
import { ProtoReferences } from "./references.js";

const NO_FILE: ProtoOutline = { package: "", imports: [], entries: [], uses: [], aliased: [] };
const lastName = (name: string) => name.slice(name.lastIndexOf(".") + 1);

/** Numbers and names taken twice in protobuf schemas, and uses of what the other side took away. */
export function createProtobufDetector(sources: Sources): Detector {
  const outlines = new Outlines(sources, outlineProto);
  const references = new ProtoReferences(sources, outlines);
  return screened({
    reads: isProtoFile,
    async addStakes({ before, after }, paths, stakes) {
      const [old, current] = await Promise.all([
        outlines.read(before, paths),
        outlines.read(after, paths, stakes.gaps),
      ]);
      for (const path of paths) {
        addMutual(stakes, `proto edit ${path}`);
        if (!current.has(path)) stakes.offers.add(`proto file ${nameOf(path)}`);
        addFileStakes(old.get(path) ?? NO_FILE, current.get(path) ?? NO_FILE, stakes);
      }
    },
    async breaks(encounter) {
      const { first, second, merged, gaps } = encounter;
      const paths = [...first.paths, ...second.paths].filter(isProtoFile);
      const files = await Promise.all([
        outlines.read(first.after, paths, gaps),
        outlines.read(second.after, paths, gaps),
        outlines.read(merged, paths, gaps),
      ]);
      return [...(await protoClashes(sources, encounter, files)), ...(await references.breaks(encounter, paths))];
    },
  });
}

/** What an edit can do to other files. */
function addFileStakes(old: ProtoOutline, current: ProtoOutline, stakes: PlainStakes): void {
  const only = (own: ProtoOutline, other: ProtoOutline, keysOf: (file: ProtoOutline) => string[]) => {
    const others = new Set(keysOf(other));
    return keysOf(own).filter((key) => !others.has(key));
  };
  const types = (file: ProtoOutline) =>
    file.entries.filter(({ kind }) => kind === "type").map(({ scope, name }) => dotted(file.package, scope, name));
  const claims = (file: ProtoOutline) =>
    file.entries.flatMap(({ scope, name, owner, number, isExtension }) => [
      ...(scope ? [] : [dotted(file.package, name)]),
      ...(isExtension ? [`${owner} ${number}`] : []),
    ]);
  const uses = (file: ProtoOutline) => file.uses.map(({ scope, name }) => dotted(scope, name));
  const imports = (file: ProtoOutline) => file.imports.map(({ name }) => name);
  const passedOn = (file: ProtoOutline) => file.imports.filter(({ isPublic }) => isPublic).map(({ name }) => name);
  for (const claim of only(current, old, claims)) addMutual(stakes, `proto claim ${claim}`);
  for (const name of only(old, current, types)) stakes.offers.add(`proto type ${lastName(name)}`);
  for (const name of only(current, old, uses)) stakes.needs.add(`proto type ${lastName(name)}`).add("proto public");
  for (const name of only(current, old, imports)) stakes.needs.add(`proto file ${nameOf(name)}`);
  if (only(old, current, passedOn).length > 0) stakes.offers.add("proto public");
}
