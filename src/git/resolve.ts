import { filledWith, perOwner, zip } from "../base/collections.js";
import { type Attempt, DeconflictError, failed } from "../model/errors.js";
import type { Warning } from "../model/finding.js";
import { PULL } from "../model/forge.js";
import type { Commit, Objects } from "./objects.js";
import { FORGE, HEADS, ORIGIN, REMOTES, type RefTable, shortName, TAGS } from "./refs.js";
import { WORKTREE } from "./worktree-list.js";

export interface Resolved {
  /** As the caller wrote it. */
  name: string;
  commit: Commit;
  /** The plain name of the branch or tag. Absent for a commit id or an expression, which cannot be followed. */
  label?: string;
  /** For a worktree, whose label is `worktree:NAME`: the branch that it has checked out. */
  branch?: string;
  /** For a worktree with uncommitted changes, which `commit` holds: its last commit. */
  head?: Commit;
  warnings?: Warning[];
}

/** The part that a ref plays in a request, as errors name it. */
export type RefRole = "base" | "topic" | "in-flight";

export interface RefRequest {
  name: string;
  role: RefRole;
  /** Already known for a name that a pattern gave. */
  fullName?: string;
}

export interface RefSource {
  refs: RefTable;
  objects: Objects;
  worktrees: { resolve(name: string): Promise<Attempt<Resolved>> };
  /** What `HEAD` or the like stands for: a full ref name or an object id. */
  pseudoRef(name: string): Promise<string | undefined>;
}

interface Reading {
  oid: string;
  fullName?: string;
  /** A tag with the same name as the branch. */
  rival?: string;
}

// Names are only ever looked up in the ref table. What reaches git is hex digits and these steps to an ancestor.
const STEPS = /(?:[~^]\d{0,6}|\^\{(?:commit)?\})$/;
const HEX = /^[0-9a-f]{4,64}$/i;
const PSEUDO = /^(?:@|(?:FETCH_|ORIG_|MERGE_)?HEAD)$/;

export async function resolveRefs(source: RefSource, requests: RefRequest[]): Promise<Attempt<Resolved>[]> {
  const found = await resolvePlain(source, requests);
  const rest = requests.filter((_, index) => !found[index]);
  const committed = rest.filter(({ name }) => !name.startsWith(WORKTREE));
  const others = new Map(zip(committed, await resolveCommitted(source, committed)));
  const ofRest = await Promise.all(rest.map((each) => others.get(each) ?? source.worktrees.resolve(each.name)));
  return filledWith(found, ofRest);
}

/** Nearly every name is just that of a sound local branch, and each check asks about hundreds. Undefined for the others. */
async function resolvePlain({ refs, objects }: RefSource, requests: RefRequest[]): Promise<(Resolved | undefined)[]> {
  const tips = requests.map(({ name, fullName }) => {
    const branch = PSEUDO.test(name) ? undefined : refs.localBranch(name);
    return (fullName ?? branch?.fullName) === branch?.fullName ? branch?.oid : undefined;
  });
  const known = tips.filter((tip) => tip !== undefined);
  const commits = new Map(zip(known, await objects.commits(known)));
  return zip(requests, tips).map(([{ name }, tip]) => {
    const commit = tip && commits.get(tip);
    return commit && !failed(commit) ? { name, commit, label: name } : undefined;
  });
}

async function resolveCommitted(source: RefSource, requests: RefRequest[]): Promise<Attempt<Resolved>[]> {
  const lookups = [];
  for (const request of requests) {
    const [stem, steps] = splitSteps(request.name);
    const reading = PSEUDO.test(stem) ? await readPseudo(source, stem) : read(source.refs, request.fullName ?? stem);
    lookups.push({ name: request.name, role: request.role, stem, steps, reading });
  }
  const wanted = lookups.flatMap(({ reading, steps }) =>
    [reading?.oid, reading?.rival].flatMap((oid) => (oid ? [oid + steps] : [])),
  );
  const commits = new Map(zip(wanted, await source.objects.commits(wanted)));

  return lookups.map(({ name, role, stem, steps, reading }) => {
    const commit = reading && commits.get(reading.oid + steps);
    if (!reading || !commit || (failed(commit) && commit.code === "unresolved_ref")) {
      const damaged = reading?.fullName?.startsWith(HEADS) && !steps;
      return new DeconflictError(damaged ? "broken_ref" : "unresolved_ref", `cannot resolve ${role} ref '${name}'`);
    }
    if (failed(commit)) return commit;
    const rival = reading.rival ? commits.get(reading.rival + steps) : commit;
    if (failed(rival) || rival?.sha !== commit.sha) {
      return new DeconflictError(
        "ambiguous_ref",
        `${role} ref '${name}' is ambiguous: ${HEADS}${stem} and ${TAGS}${stem} are different commits`,
        {
          hint: "give the full name",
        },
      );
    }
    const resolved: Resolved = { name, commit };
    if (reading.fullName && !steps)
      resolved.label = stem.startsWith(PULL)
        ? (source.refs.pullOf(stem)?.work ?? stem)
        : labelOf(source.refs, reading.fullName);
    if (reading.fullName === ORIGIN + stem) {
      resolved.warnings = [{ code: "remote_ref", message: `'${stem}' is not a local branch; origin/${stem} was used` }];
    }
    return resolved;
  });
}

function splitSteps(name: string): [stem: string, steps: string] {
  let stem = name;
  for (let step = STEPS.exec(stem); step; step = STEPS.exec(stem)) stem = stem.slice(0, step.index);
  return [stem, name.slice(stem.length)];
}

/** Only the names that were found, so that requests cannot make it grow. */
const readingsIn = perOwner((_refs: RefTable) => new Map<string, Reading>());

function read(refs: RefTable, name: string): Reading | undefined {
  // Nearly every name is one, which spares a search in each new table.
  const branch = refs.localBranch(name);
  if (branch) return branch;
  const known = readingsIn(refs);
  const reading = known.get(name) ?? lookUp(refs, name);
  if (reading?.fullName) known.set(name, reading);
  return reading;
}

function lookUp(refs: RefTable, name: string): Reading | undefined {
  const isHex = HEX.test(name);
  if (isHex && (name.length === 40 || name.length === 64)) return { oid: name.toLowerCase() };
  const places = [
    name.startsWith(PULL) ? (refs.pullRef(name) ?? "") : name,
    HEADS + name,
    TAGS + name,
    `refs/${name}`,
    REMOTES + name,
    `${REMOTES}${name}/HEAD`,
    FORGE + name,
    ORIGIN + name,
  ];
  for (const place of places) {
    const oid = refs.oid(place);
    if (oid)
      return { oid, fullName: refs.follow(place), rival: place === HEADS + name ? refs.oid(TAGS + name) : undefined };
  }
  return isHex ? { oid: name.toLowerCase() } : undefined;
}

async function readPseudo(source: RefSource, name: string): Promise<Reading | undefined> {
  const target = await source.pseudoRef(name === "@" ? "HEAD" : name);
  return target ? read(source.refs, target) : undefined;
}

/** One name for a ref however it was spelt: the shortest that leads back to it, where a branch goes before a tag. */
function labelOf(refs: RefTable, fullName: string): string {
  const remote = [ORIGIN, FORGE].find((prefix) => fullName.startsWith(prefix));
  const names = [...(remote ? [fullName.slice(remote.length)] : []), shortName(fullName)];
  // The forge's branch is the one that `origin` has, as it is now.
  const leadsBack = (name: string) => [fullName, FORGE + name].includes(read(refs, name)?.fullName ?? "");
  return names.find(leadsBack) ?? fullName;
}

/** Asks for the ref that a `Resolved.label` stands for, even if a tag has taken the same name since. */
export function requestFor(refs: RefTable, label: string, role: RefRole): RefRequest {
  return { name: label, role, fullName: read(refs, label)?.fullName };
}
