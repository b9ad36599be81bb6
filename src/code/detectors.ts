import type { Concern, Detector, DetectorSettings } from "./analysis/change.js";
import type { Sources } from "./analysis/session.js";
import { nameOf } from "./analysis/snapshot.js";
import { mayHoldApi } from "./api/catalogue.js";
import { ApiDetector } from "./api/detector.js";
import { DoubledRouteDetector } from "./api/doubled-routes.js";
import { SettingsDetector } from "./contradictions/detector.js";
import { holdsSettings, readAssignments } from "./contradictions/read.js";
import { createDocumentDetector } from "./documents/detector.js";
import { isManifest, sourceKindOf } from "./languages/registry.js";
import { LightDetector } from "./light/detector.js";
import { LockDetector } from "./locks/detector.js";
import { createMigrationContentDetector } from "./migrations/contents.js";
import { MigrationDetector } from "./migrations/detector.js";
import { numberedOf, scriptOf } from "./migrations/numbers.js";
import { SymbolDetector } from "./rules/symbols.js";
import { createGraphqlDetector } from "./schemas/graphql/detector.js";
import { createProtobufDetector } from "./schemas/protobuf/detector.js";
import { isSchemaFile } from "./schemas/syntax.js";
import { SyntaxDetector } from "./syntax/detector.js";
import { TwinDetector } from "./twins/detector.js";

/** Every family of logical rules, as one. */
export function createRules(sources: Sources, settings: DetectorSettings): Detector {
  const detectors = [
    new SymbolDetector(sources),
    new LightDetector(sources),
    new MigrationDetector(sources),
    new SettingsDetector(sources, settings),
    new ApiDetector(sources),
    new LockDetector(sources),
    new SyntaxDetector(sources),
    new TwinDetector(sources),
    createMigrationContentDetector(sources),
    createProtobufDetector(sources),
    createGraphqlDetector(sources),
    createDocumentDetector(),
    new DoubledRouteDetector(sources),
  ];
  return {
    async stakesOf(change) {
      const all = await Promise.all(detectors.map((detector) => detector.stakesOf(change)));
      return {
        offers: all.flatMap(({ offers }) => offers),
        needs: all.flatMap(({ needs }) => [...needs]),
        gaps: all.flatMap(({ gaps }) => gaps),
      };
    },
    async concernOf(change) {
      return anyOf(await Promise.all(detectors.map((detector) => detector.concernOf(change))));
    },
    async compare(first, second, merged) {
      const reports = await Promise.all(detectors.map((detector) => detector.compare(first, second, merged)));
      return { breaks: reports.flatMap(({ breaks }) => breaks), gaps: reports.flatMap(({ gaps }) => gaps) };
    },
  };
}

/** A concern is kept for long. Made beside a closure over its change, it would hold the listing of that tip too. */
function anyOf(all: Concern[]): Concern {
  return (...asked) => all.some((concerns) => concerns(...asked));
}

/** Whether any logical rule reads this file: as source, a manifest, settings, an API document, a schema or a migration. */
export function isAnalysed(path: string): boolean {
  return (
    !!sourceKindOf(path) ||
    isManifest(path) ||
    holdsSettings(path) ||
    mayHoldApi(path) ||
    !!numberedOf(path) ||
    !!scriptOf(path) ||
    isSchemaFile(path)
  );
}

export function canReadSettings(path: string, text: string): boolean {
  return readAssignments(nameOf(path), text) !== undefined;
}
