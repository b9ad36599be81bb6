import { fnv1a } from "../../base/canonical.js";
import type { Break, Concern, Detector, Quote, RuleReport, Stakes, TreeChange } from "../analysis/change.js";
import { ChangedFiles, type TextChange } from "../analysis/changed-files.js";
import { isReadable, type Sources } from "../analysis/session.js";
import { IN_CONFLICT, type Snapshot } from "../analysis/snapshot.js";
import { yamlDocumentsOf } from "../analysis/yaml-files.js";
import { lockCommandOf } from "../generated.js";
import { isVendored, sourceKindOf } from "../languages/registry.js";
import { maskSecrets } from "../secrets.js";
import { isYaml } from "../settings.js";
import { indentOf, type LineEdit, lineEditsOf, linesOf } from "../text/line-edits.js";
import { syntaxChecksOf } from "./readers.js";

/** What one side's edits of a file can do to the other's. */
interface Exposure {
  offers: string[];
  needs: string[];
  /** Where each edit is, in the earlier version and in the side's. */
  places: { from: number; line: number; text: string }[];
}

/** Edits that open and close their own brackets can spoil only those within this many lines. */
const NEAR = 10;
/** A place is known by this many lines on each side. Fewer, such as a closing bracket and a blank line, stand all over a file. */
const CONTEXT = 3;
const LONGEST_SPAN = 500;
const STRING_OR_COMMENT = /"(?:\\.|[^"\\\n]){0,300}"|(?<![\w&<])'(?:\\.|[^'\\\n]){0,300}'|(?<=^|\s)\/\/ .*/gm;
const CONTINUES = /^\W*(else|elif|elsif|catch|except|finally|rescue|ensure|default)\b/;

const isChecked = (path: string) =>
  (!!sourceKindOf(path) || syntaxChecksOf(path).length > 0) && !isVendored(path) && !lockCommandOf(path);

/** A file that parses on each side, and not once git has merged the two. */
export class SyntaxDetector implements Detector {
  readonly #files: ChangedFiles<Exposure>;

  constructor(private readonly sources: Sources) {
    this.#files = new ChangedFiles(sources, exposureOf);
  }

  async stakesOf(change: TreeChange): Promise<Stakes> {
    const edited = change.paths.filter((path) => isChecked(path) && change.before.has(path));
    const all = await Promise.all(edited.map((path) => this.#files.read(change, path)));
    const readable = all.filter((exposure) => isReadable(exposure));
    return {
      offers: readable.flatMap(({ offers }) => offers),
      needs: readable.flatMap(({ needs }) => needs),
      gaps: [],
    };
  }

  async concernOf({ paths }: TreeChange): Promise<Concern> {
    const own = new Set(paths.filter(isChecked));
    return (path) => own.has(path);
  }

  async compare(first: TreeChange, second: TreeChange, merged: () => Snapshot): Promise<RuleReport> {
    const theirs = new Set(first.paths);
    const shared = second.paths.filter((path) => theirs.has(path) && isChecked(path) && second.before.has(path));
    const breaks = await Promise.all(shared.map((path) => this.#breakIn(path, [second, first], merged)));
    return { breaks: breaks.flatMap((each) => each ?? []), gaps: [] };
  }

  async #breakIn(path: string, sides: [TreeChange, TreeChange], merged: () => Snapshot): Promise<Break | undefined> {
    const [ours, theirs] = await Promise.all(sides.map((side) => this.#files.read(side, path)));
    if (!isReadable(ours) || !isReadable(theirs) || !(reaches(ours, theirs) || reaches(theirs, ours))) return undefined;
    const blob = merged().blob(path);
    const alone = sides.map(({ after }) => after.blob(path) as string);
    if (!blob || blob === IN_CONFLICT || alone.includes(blob)) return undefined;
    const failed = await this.#failedChecks(path, blob);
    if (failed.length === 0) return undefined;
    const failedAlone = (await Promise.all(alone.map((each) => this.#failedChecks(path, each)))).flat();
    if (failed.every((check) => failedAlone.includes(check))) return undefined;
    return unparsable(path, sides, nearest(ours, theirs));
  }

  /** By their places among `syntaxChecksOf`, and -1 for the grammar. A file that cannot be read fails none, and is another rule's gap. */
  async #failedChecks(path: string, blob: string): Promise<number[]> {
    const extension = sourceKindOf(path)?.extension;
    const [text, facts, documents] = await Promise.all([
      this.sources.text(blob),
      extension && this.sources.facts(blob, extension),
      isYaml(path) ? yamlDocumentsOf(this.sources, blob) : undefined,
    ]);
    if (!isReadable(text) || (documents && !isReadable(documents))) return [];
    const failed = syntaxChecksOf(path).flatMap((check, at) => (check(text, path, documents) ? [] : at));
    return facts && isReadable(facts) && facts.damaged ? [-1, ...failed] : failed;
  }
}

function reaches({ offers }: Exposure, { needs }: Exposure): boolean {
  const needed = new Set(needs);
  return offers.some((key) => needed.has(key));
}

function exposureOf({ path, before, after }: TextChange): Exposure | undefined {
  if (before === undefined || after === undefined) return undefined;
  const [old, now] = [linesOf(before), linesOf(after)];
  const edits = lineEditsOf(old, now);
  const isSource = !!sourceKindOf(path);
  const file = fnv1a(path);
  const whole = `§${file.toString(36)}`;
  const keys: string[] = [];
  // By their text, since the two sides may start from different versions. Two with one key only cost a parse.
  const keyAt = (place: number) =>
    `§${(file + fnv1a(old.slice(Math.max(0, place - CONTEXT), place + CONTEXT).join(""))).toString(36)}`;
  const keysFrom = (first: number, last: number) => {
    const [start, end] = [Math.max(0, first), Math.min(last, old.length)];
    for (let place = start; place <= end; place++) keys[place] ??= keyAt(place);
    return keys.slice(start, end + 1);
  };
  const around = ({ from, removed }: LineEdit, reach: number) =>
    [from, from + removed.length].flatMap((end) => keysFrom(end - reach, end + reach));
  const offersOfCode = () => {
    const spans = openSpansOf(edits);
    const near = edits.flatMap((edit) => (isHarmless(edit) ? [] : around(edit, 1)));
    return spans ? [...near, ...spans.flatMap(([first, last]) => keysFrom(first, last))] : [whole];
  };
  const isReshaped = () => edits.some(({ added, removed }) => shapeOf(added) !== shapeOf(removed));
  const offers = isSource ? offersOfCode() : isReshaped() ? [whole] : [];
  return {
    offers: [...new Set(offers)],
    needs: [whole, ...new Set(isSource ? edits.flatMap((edit) => around(edit, NEAR)) : [])],
    places: edits.map(({ from, to }) => ({ from, line: Math.min(to + 1, now.length), text: now[to] ?? "" })),
  };
}

/** The lines between an edit that leaves a bracket open and the one that closes it. Undefined if one stays open, or for long. */
function openSpansOf(edits: LineEdit[]): [first: number, last: number][] | undefined {
  const spans: [number, number][] = [];
  let [depth, first] = [0, 0];
  for (const { from, added, removed } of edits) {
    const wasOpen = depth !== 0;
    if (!wasOpen) first = from;
    depth += balanceOf(added) - balanceOf(removed);
    if (wasOpen && depth === 0) spans.push([first, from + removed.length]);
  }
  return depth === 0 && spans.every(([start, end]) => end - start <= LONGEST_SPAN) ? spans : undefined;
}

/** Whole statements that are added, or that take the place of others like them, parse wherever the old ones did. */
function isHarmless({ added, removed }: LineEdit): boolean {
  const [now, old] = [added, removed].map((lines) => lines.find((line) => !/^\s*(\/\/|\/\*|\*|#|$)/.test(line)));
  if (balanceOf(added) !== balanceOf(removed) || CONTINUES.test(now ?? "")) return false;
  const openingOf = (line = "") => `${indentOf(line)} ${/^\W*(if|try|for|while|switch|with)\b/.exec(line)?.[1]}`;
  return old === undefined || (now !== undefined && openingOf(old) === openingOf(now));
}

function balanceOf(lines: string[]): number {
  const text = lines.join("\n").replace(STRING_OR_COMMENT, "");
  const count = (pattern: RegExp) => text.match(pattern)?.length ?? 0;
  return count(/[([{]|\/\*|(?<![\w$])<(?=[a-zA-Z][\w.-]*[\s>/])/g) - count(/[)\]}]|\*\/|<\/|\/>|^\s*end\b/gm);
}

/** Data without its values. */
function shapeOf(lines: string[]): string {
  return lines.map((line) => line.replace(/([:=>]\s*["']?)[\w.^~@/ +-]+/g, "$1")).join("\n");
}

type Place = Exposure["places"][number];

function nearest(ours: Exposure, theirs: Exposure): [Place, Place] {
  const closestTo = (place: Place) =>
    theirs.places.reduce((a, b) => (Math.abs(a.from - place.from) <= Math.abs(b.from - place.from) ? a : b));
  const apart = ([a, b]: [Place, Place]) => Math.abs(a.from - b.from);
  return ours.places
    .map((place): [Place, Place] => [place, closestTo(place)])
    .reduce((a, b) => (apart(a) <= apart(b) ? a : b));
}

function unparsable(path: string, sides: [TreeChange, TreeChange], places: [Place, Place]): Break {
  const quote = (at: 0 | 1): Quote => ({
    side: sides[at],
    path,
    line: places[at].line,
    text: maskSecrets(places[at].text, path),
  });
  const advice = (other: string) => `Merge ${other}, and mend the syntax of ${path} where the two changes meet`;
  return {
    rule: "unparsable_merge",
    severity: "high",
    symbol: path,
    quotes: [quote(0), quote(1)],
    describe: ({ here, there, line }) =>
      `${path} parses on ${here} and on ${there}, but not once they are merged; their changes are closest at ${path}:${line}`,
    recommendation: `Merge the two, and mend the syntax of \`${path}\``,
    advise: ({ here, there }) => [advice(there), advice(here)],
  };
}
