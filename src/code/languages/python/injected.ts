import type { Definition } from "../../facts.js";
import type { ClassInfo, Construction, PythonFile } from "./frame.js";

/**
 * Types the attributes that `__init__` copies from untyped parameters, by what this file passes when it constructs the
 * class. Such an instance exists, so the class's own methods must work with it. Subclasses and other holders of the
 * class may be given something else, so the types go into a subtype that only those methods' `self` has.
 */
export function typeInjectedAttributes(source: PythonFile): void {
  for (const info of source.classes) {
    const constructions = source.constructions.get(info.name);
    if (!constructions || source.classNamed(info.name) !== info) continue;
    const definitions = injectedInto(source, info, constructions);
    if (!definitions.some(({ value }) => value)) continue;
    const type = { name: info.name, bases: [{ is: "scope" as const, scope: info.scope }] };
    const scope = source.facts.addScope(undefined, "", { type, definitions }, info.scope);
    for (const receiver of info.receivers) receiver.value = { is: "instance", of: { is: "scope", scope } };
  }
}

function injectedInto(source: PythonFile, info: ClassInfo, constructions: Construction[]): Definition[] {
  const lineage = upToConstructor(source, info);
  const members = lineage.flatMap(({ scope }) => source.facts.scope(scope).definitions);
  const parameters = members.find(({ name }) => name === "__init__")?.signature?.parameters ?? [];
  return [...(lineage.at(-1)?.copied ?? [])].flatMap(([{ name, line }, parameter]) => {
    if (members.filter((member) => member.name === name).length > 1) return [];
    const place = parameters.findIndex((each) => each.name === parameter && each.by !== "keyword");
    return constructions.map(({ positional, keywords }) => ({
      name,
      line,
      value: keywords.get(parameter) ?? positional[place],
    }));
  });
}

/** The class and its first bases, up to the one with `__init__`. Empty when that one is not in this file. */
function upToConstructor(source: PythonFile, start: ClassInfo): ClassInfo[] {
  const lineage: ClassInfo[] = [];
  let info: ClassInfo | undefined = start;
  for (; info && !lineage.includes(info); info = source.classNamed(info.bases[0] ?? "")) {
    lineage.push(info);
    if (info.bound.has("__init__")) return lineage;
  }
  return [];
}
