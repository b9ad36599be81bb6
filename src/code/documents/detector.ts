import { groupBy } from "../../base/collections.js";
import { shellLine } from "../../base/wording.js";
import type { Advice, Break, Detector, TreeChange } from "../analysis/change.js";
import { pathIn, type Snapshot } from "../analysis/snapshot.js";
import { addMutual, type Encounter, screened } from "../schemas/screened.js";
import { documentOf, type NumberedDocument } from "./names.js";

const slotOf = ({ folder, series, number }: NumberedDocument) => `document ${folder}\0${series}\0${number}`;

function addedBy({ paths, before, after }: TreeChange): NumberedDocument[] {
  return paths.flatMap((path) => {
    const document = documentOf(path);
    return document && after.has(path) && !before.has(path) ? document : [];
  });
}

function seriesIn(tree: Snapshot, { folder, series }: NumberedDocument): NumberedDocument[] {
  const all = tree.filesBelow(folder).flatMap((path) => documentOf(path) ?? []);
  return all.filter((each) => each.folder === folder && each.series === series);
}

/** Translations and attachments carry the title of their document, or a mark of their language. */
function areOne(one: NumberedDocument, two: NumberedDocument): boolean {
  const continues = (x: NumberedDocument, y: NumberedDocument) => `${x.title}-`.startsWith(`${y.title}-`);
  return one.language !== two.language || continues(one, two) || continues(two, one);
}

/** Whether the folder held a series of unique numbers, and this one was free. One repeat in a long series is an accident. */
function wasFree({ before }: TreeChange, document: NumberedDocument): boolean {
  const earlier = seriesIn(before, document);
  if (!document.isDeclared && !earlier.some(({ written }) => written.startsWith("0"))) return false;
  const slots = groupBy(earlier, ({ number }) => number);
  const repeats = [...slots.values()].filter((all) =>
    all.some((each) => !areOne(each, all[0] as NumberedDocument)),
  ).length;
  return !slots.has(document.number) && repeats * 10 < Math.max(slots.size, 1);
}

function clashes({ first, second, merged }: Encounter): Break[] {
  const landed = (side: TreeChange) =>
    groupBy(
      addedBy(side).filter(({ path }) => merged.has(path)),
      slotOf,
    );
  const ours = landed(first);
  return [...landed(second)].flatMap(([slot, theirs]): Break[] => {
    const own = ours.get(slot) ?? [];
    const [one, two] = [own, theirs].map((all) => all.toSorted((x, y) => x.path.length - y.path.length)[0]);
    if (!one || !two || own.some((each) => theirs.some((other) => each.title === other.title)) || areOne(one, two))
      return [];
    if (!wasFree(first, one) || !wasFree(second, two)) return [];
    const last = Math.max(...seriesIn(merged, two).map(({ number }) => number));
    const renumber = ({ entry, folder, written }: NumberedDocument, all: NumberedDocument[]): Advice => {
      const free = String(last + 1).padStart(written.length, "0");
      const places = new Map(
        all.map((each) => [pathIn(folder, each.entry), pathIn(folder, each.entry.replace(each.written, free))]),
      );
      // git moves only what it tracks, and a document that was just written is not tracked yet.
      const moves = [...places].map(([from, to]) => shellLine("git", "mv", "--", from, to));
      const command = [shellLine("git", "add", "--", ...places.keys()), ...moves].join(" && ");
      return {
        text: `Renumber ${pathIn(folder, entry)} to ${free}, and mend its heading and the links to it`,
        command,
      };
    };
    const quote = (side: TreeChange, { path, written }: NumberedDocument) => ({
      side,
      path,
      line: 0,
      text: `takes number ${written}`,
    });
    return [
      {
        rule: "number_clash",
        severity: "medium",
        symbol: two.written,
        quotes: [quote(second, two), quote(first, one)],
        describe: ({ here, there }) =>
          `${two.path} from ${here} and ${one.path} from ${there} both take number ${two.written}`,
        recommendation: "Give the document that lands later the next free number",
        advise: () => [renumber(two, theirs), renumber(one, own)],
      },
    ];
  });
}

/** One number taken by two new documents of a series, such as decision records. It reads only paths. */
export function createDocumentDetector(): Detector {
  return screened({
    reads: (path) => documentOf(path) !== undefined,
    addStakes(change, _paths, stakes) {
      for (const document of addedBy(change)) addMutual(stakes, slotOf(document));
    },
    breaks: clashes,
  });
}
