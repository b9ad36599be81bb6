import { groupBy } from "../../../base/collections.js";
import { foldersAbove } from "../../analysis/snapshot.js";
import type { GraphqlMember, GraphqlUse } from "./outline.js";

export type PlacedMember = GraphqlMember & { path: string };

export interface GraphqlFault {
  coordinate: string;
  /** Set when it is there, and the use leaves it out. */
  required?: PlacedMember;
}

const ROOTS: Record<string, string> = { $query: "Query", $mutation: "Mutation", $subscription: "Subscription" };

/** The definitions of many files, read as one schema. Where they disagree, a use holds if any of them allows it. */
export class LooseSchema {
  readonly #members: Map<string, PlacedMember[]>;
  readonly #children: Map<string, PlacedMember[]>;

  constructor(readonly members: PlacedMember[]) {
    this.#members = groupBy(members, ({ coordinate }) => coordinate);
    this.#children = groupBy(members, ({ parent }) => parent);
  }

  find(coordinate: string): PlacedMember[] {
    return this.#members.get(coordinate) ?? [];
  }

  has(coordinate: string): boolean {
    return this.#members.has(coordinate) || this.#children.has(coordinate);
  }

  get hasRoot(): boolean {
    return this.#typesOf(["$query"]).some((type) => this.has(type));
  }

  /** The coordinates that each step of a route may mean, up to and with the first step that is missing. */
  follow([start = "", ...steps]: string[]): string[][] {
    const trail = [[start]];
    for (const step of steps) {
      const known = (trail.at(-1) as string[]).filter((each) => each in ROOTS || this.has(each));
      const owners = step.startsWith("(") ? known : this.#typesOf(known);
      // A scalar takes any literal, and a type that is defined elsewhere may have any field.
      const closed = owners.every((each) => step.startsWith("(") || this.#children.has(each));
      if (known.length === 0 || (!closed && trail.length > 1)) break;
      if (step.startsWith("|") && !owners.every((each) => this.#isUnion(each))) break;
      trail.push(owners.map((owner) => owner + step));
    }
    return trail;
  }

  faultOf({ route, given }: GraphqlUse): GraphqlFault | undefined {
    const trail = this.follow(route);
    const last = trail.at(-1) as string[];
    const found = last.filter((each) => this.has(each));
    if (found.length === 0) return { coordinate: last[0] as string };
    if (!given || trail.length < route.length) return undefined;
    const isGiven = (name: string) =>
      given.of === "interface" ? this.has(`${given.names[0]}.${name}`) : given.names.includes(name);
    const lacking = (given.of === "field" ? found : this.#typesOf(found)).map((owner) =>
      this.#children.get(owner)?.find(({ name, coordinate }) => {
        const all = this.find(coordinate);
        return !isGiven(name) && all.every(({ isRequired }) => isRequired) && all.length >= this.find(owner).length;
      }),
    );
    const [required] = lacking;
    return required && lacking.every(Boolean) ? { coordinate: required.coordinate, required } : undefined;
  }

  /** The files of other schemas than that of `path`: those that define a type which a nearer file defines too. */
  foreignTo(path: string): Set<string> {
    const foreign = new Set<string>();
    const nearness = (member: PlacedMember) =>
      member.path === path ? Infinity : commonFolder(member.path, path).length;
    for (const rivals of this.#members.values()) {
      if (rivals.length < 2 || !isType(rivals[0] as PlacedMember)) continue;
      const nearest = Math.max(...rivals.map(nearness));
      for (const rival of rivals) if (nearness(rival) < nearest) foreign.add(rival.path);
    }
    return foreign;
  }

  without(paths: Set<string>): LooseSchema {
    return paths.size === 0 ? this : new LooseSchema(this.members.filter(({ path }) => !paths.has(path)));
  }

  #isUnion(type: string): boolean {
    return this.#children.get(type)?.some(({ coordinate }) => coordinate.includes("|")) ?? false;
  }

  #typesOf(coordinates: string[]): string[] {
    const types = coordinates.flatMap((each) => {
      const named = this.find(each).flatMap(({ type }) => type ?? []);
      return named.length > 0 ? named : (ROOTS[each] ?? each);
    });
    return [...new Set(types)];
  }
}

export const isType = ({ parent, coordinate }: GraphqlMember): boolean => !parent && /^\w/.test(coordinate);

export function commonFolder(one: string, two: string): string {
  return foldersAbove(one).find((folder) => two.startsWith(`${folder}/`)) ?? "";
}
