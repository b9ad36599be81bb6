import { groupBy, uniqueBy } from "../../base/collections.js";
import type { Break, Detector, Quote, TreeChange } from "../analysis/change.js";
import type { Sources } from "../analysis/session.js";
import { Outlines, partsOf, quoteAt } from "../schemas/outlines.js";
import { addMutual, screened } from "../schemas/screened.js";
import { readCalls } from "./calls.js";
import { type MigrationScript, scriptOf } from "./numbers.js";
import { rehearse, type StepClash } from "./rehearsal.js";
import { readSql, type SchemaStep } from "./sql.js";

type OwnedStep = SchemaStep & { path: string; side: TreeChange; position: number };

const inOrder = new Intl.Collator("en", { numeric: true }).compare;
const stepsIn = (text: string, path: string) => (/\.(rb|php|[cm]?[jt]s)$/.test(path) ? readCalls(text) : readSql(text));

function addedBy({ paths, before, after }: TreeChange): MigrationScript[] {
  return paths.flatMap((path) => scriptOf(path) ?? []).filter(({ path }) => after.has(path) && !before.has(path));
}

/** New migrations that cannot both run: they add one thing, or the later uses what the earlier takes away. */
export function createMigrationContentDetector(sources: Sources): Detector {
  const outlines = new Outlines(sources, stepsIn);
  return screened({
    reads: (path) => scriptOf(path) !== undefined,
    async addStakes(change, _paths, stakes) {
      const files = await outlines.read(
        change.after,
        addedBy(change).map(({ path }) => path),
        stakes.gaps,
      );
      for (const { path, kind, table, name, to } of partsOf(files, (steps) => steps)) {
        const names = [table, kind !== "column" && name, kind !== "column" && to].filter(Boolean);
        for (const each of names) addMutual(stakes, `migration ${scriptOf(path)?.series}\0${each}`);
      }
    },
    async breaks({ first, second, merged, gaps }) {
      const scripts = [first, second].flatMap((side) =>
        addedBy(side).flatMap((script) => (merged.has(script.path) ? { ...script, side } : [])),
      );
      const breaks: Break[] = [];
      for (const series of groupBy(scripts, (script) => script.series).values()) {
        if (new Set(series.map(({ side }) => side)).size < 2) continue;
        const ordered = uniqueBy(series, ({ path }) => path).sort(
          (x, y) => inOrder(x.number, y.number) || inOrder(x.path, y.path),
        );
        const files = await outlines.read(
          merged,
          ordered.map(({ path }) => path),
          gaps,
        );
        const steps = ordered
          .flatMap(({ path, side }) => (files.get(path) ?? []).map((step) => ({ ...step, path, side })))
          .map((step, position) => ({ ...step, position }));
        const keyOf = ({ step, symbol }: StepClash<OwnedStep>) => `${step.position} ${symbol}`;
        const alone = [first, second].flatMap(({ after }) => rehearse(steps.filter(({ path }) => after.has(path))));
        const old = new Set(alone.map(keyOf));
        const fresh = rehearse(steps).filter((clash) => !old.has(keyOf(clash)) && isBetweenSides(clash));
        const outermost = fresh.filter(({ symbol }) => !fresh.some((outer) => symbol.startsWith(`${outer.symbol}.`)));
        // The first failure stops a migration, and what follows is often its echo.
        for (const clash of uniqueBy(outermost, ({ step, cause }) => `${step.path}\0${cause.path}`)) {
          const quoteOf = (step: OwnedStep) => quoteAt(sources, step.side, step);
          breaks.push(breakOf(clash, await Promise.all([quoteOf(clash.step), quoteOf(clash.cause)])));
        }
      }
      return breaks;
    },
  });
}

/** Two files with one number are a clash of numbers, or dialects of one migration. */
function isBetweenSides({ step, cause }: StepClash<OwnedStep>): boolean {
  const [one, two] = [scriptOf(step.path), scriptOf(cause.path)];
  const shareNumber = one?.number === two?.number && one?.isNumbered;
  return !shareNumber && !step.side.after.has(cause.path) && !cause.side.after.has(step.path);
}

function breakOf({ step, cause, fault, symbol }: StepClash<OwnedStep>, quotes: [Quote, Quote]): Break {
  const [later, earlier] = [step.path, cause.path];
  const [does, did, own, other] = {
    repeats: [
      "adds",
      "has already added it",
      `Take \`${symbol}\` out of ${later}`,
      `Take \`${symbol}\` out of ${earlier}`,
    ],
    misses: [
      "needs",
      cause.act === "rename" && cause.kind === step.kind ? `has renamed it to \`${cause.to}\`` : "has dropped it",
      `Rewrite ${later} for a schema without \`${symbol}\``,
      `Keep \`${symbol}\`, or make ${earlier} run after ${later}`,
    ],
    loses: [
      "rebuilds the table without",
      "has added it",
      `Keep \`${symbol}\` in the table that ${later} builds`,
      `Make ${earlier} run after ${later}`,
    ],
  }[fault] as [string, string, string, string];
  const agreed = (advice: string, side: string) =>
    fault === "repeats" ? `${advice}, and merge ${side} to get it` : advice;
  return {
    rule: "migration_clash",
    severity: "high",
    symbol,
    quotes,
    describe: ({ here, there }) =>
      `${later} from ${here} ${does} \`${symbol}\`, but ${earlier} from ${there} runs first and ${did}`,
    recommendation: "Write the migration that lands later again, on top of the other",
    advise: ({ here, there }) => [agreed(own, there), agreed(other, here)],
  };
}
