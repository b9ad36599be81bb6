import type { Detector, DetectorSettings } from "./analysis/change.js";
import type { Sources } from "./analysis/session.js";
import { ApiDetector } from "./api/detector.js";
import { SettingsDetector } from "./contradictions/detector.js";
import { sourceKindOf } from "./languages/registry.js";
import { MigrationDetector } from "./migrations/detector.js";
import { SymbolDetector } from "./rules/symbols.js";
import { isConfig } from "./settings.js";

/** Every family of logical rules, as one. */
export function createRules(sources: Sources, settings: DetectorSettings): Detector {
  const detectors = [
    new SymbolDetector(sources),
    new MigrationDetector(sources),
    new SettingsDetector(sources, settings),
    new ApiDetector(sources),
  ];
  return {
    prepare: (change) => Promise.all(detectors.map((detector) => detector.prepare(change))),
    async compare(first, second, merged) {
      const reports = await Promise.all(detectors.map((detector) => detector.compare(first, second, merged)));
      return { breaks: reports.flatMap(({ breaks }) => breaks), gaps: reports.flatMap(({ gaps }) => gaps) };
    },
  };
}

/** Whether a change to this file can take part in a break. */
export function isAnalysed(path: string): boolean {
  return sourceKindOf(path) !== undefined || isConfig(path);
}
