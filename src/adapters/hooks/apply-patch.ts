import { resolve } from "node:path";
import type { FileEdit } from "../../model/edit.js";
import type { ServedFileReader } from "./client.js";

interface PatchHunk {
  /** Lines that come before it, such as its function's first. */
  anchors: string[];
  before: string[];
  after: string[];
  atEnd: boolean;
}

interface PatchSection {
  verb: string;
  path: string;
  movedTo?: string;
  lines: string[];
}

/** Of lines compared for one patch, so that a huge one cannot hold up the service. */
const MOST_COMPARISONS = 5_000_000;
const MOST_FILES = 200;

/** Codex looks for exact lines first, and then forgives white space. */
const SPELLINGS = [(line: string) => line, (line: string) => line.trimEnd(), (line: string) => line.trim()];

function sectionsOf(patch: string): PatchSection[] {
  const sections: PatchSection[] = [];
  for (const line of patch.split(/\r?\n/)) {
    if (line.trimEnd() === "*** End Patch") break;
    const [, verb, path = ""] = /^\*\*\* (Add File|Delete File|Update File|Move to): (.+)$/.exec(line) ?? [];
    const open = sections.at(-1);
    if (!verb) open?.lines.push(line);
    else if (verb !== "Move to") sections.push({ verb, path: path.trim(), lines: [] });
    else if (open) open.movedTo = path.trim();
  }
  return sections;
}

function hunksOf(lines: string[]): PatchHunk[] {
  const hunks: PatchHunk[] = [];
  const hasLines = ({ before, after }: PatchHunk) => before.length + after.length > 0;
  for (const line of lines) {
    let hunk = hunks.at(-1);
    if (!hunk || hunk.atEnd || (line.startsWith("@@") && hasLines(hunk))) {
      if (line === "") continue;
      hunk = { anchors: [], before: [], after: [], atEnd: false };
      hunks.push(hunk);
    }
    if (line.startsWith("@@")) hunk.anchors.push(...[line.slice(3)].filter((anchor) => anchor.trim() !== ""));
    else if (line.trimEnd() === "*** End of File") hunk.atEnd = true;
    else {
      if (!line.startsWith("+")) hunk.before.push(line.slice(1));
      if (!line.startsWith("-")) hunk.after.push(line.slice(1));
    }
  }
  return hunks;
}

class Patcher {
  #comparisons = 0;

  /** Throws when a hunk has no place, as Codex then refuses the whole patch. */
  apply(text: string, hunks: PatchHunk[]): string {
    const lines = text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
    const parts: string[][] = [];
    const appended: string[][] = [];
    let [copied, from] = [0, 0];
    for (const hunk of hunks) {
      let { before, after } = hunk;
      for (const anchor of hunk.anchors) {
        from = this.#find(lines, [anchor], from) + 1;
        if (from === 0) throw new Error("the patch does not apply");
      }
      if (before.length === 0) {
        appended.push(after);
        continue;
      }
      const seek = () => this.#find(lines, before, hunk.atEnd ? Math.max(from, lines.length - before.length) : from);
      let at = seek();
      // An empty last line may stand for the file's final line break.
      if (at < 0 && before.at(-1) === "") {
        [before, after] = [before.slice(0, -1), after.at(-1) === "" ? after.slice(0, -1) : after];
        at = seek();
      }
      if (at < 0) throw new Error("the patch does not apply");
      parts.push(lines.slice(copied, at), after);
      from = at + before.length;
      copied = from;
    }
    return joined([...parts, lines.slice(copied), ...appended].flat());
  }

  #find(lines: string[], wanted: string[], from: number): number {
    for (const spell of SPELLINGS) {
      const spelt = wanted.map(spell);
      for (let at = from; at + spelt.length <= lines.length; at++) {
        if (spelt.every((line, index) => this.#isSame(line, spell(lines[at + index] ?? "")))) return at;
      }
    }
    return -1;
  }

  #isSame(one: string, other: string): boolean {
    if (++this.#comparisons > MOST_COMPARISONS) throw new Error("the patch is too large to place");
    return one === other;
  }
}

const joined = (lines: string[]) => lines.map((line) => `${line}\n`).join("");

/**
 * The files as Codex's `apply_patch` would leave them. They are read because a hunk's place depends on its anchors and
 * on the hunks before it, and a move does not repeat the text. One that cannot be read is left out.
 */
export async function editsOfPatch(patch: string, cwd: string, read: ServedFileReader): Promise<FileEdit[]> {
  const texts = new Map<string, string | null>();
  const patcher = new Patcher();
  for (const { verb, path: named, movedTo, lines } of sectionsOf(patch).slice(0, MOST_FILES)) {
    const path = resolve(cwd, named);
    if (verb === "Delete File") texts.set(path, null);
    else if (verb === "Add File")
      texts.set(path, joined(lines.flatMap((line) => (line[0] === "+" ? line.slice(1) : []))));
    else {
      const text = texts.has(path) ? texts.get(path) : await read(path);
      if (typeof text !== "string") continue;
      texts.set(path, null).set(resolve(cwd, movedTo ?? named), patcher.apply(text, hunksOf(lines)));
    }
  }
  return [...texts].map(([path, text]) => ({ path, text }));
}
