import { Attributes } from "./attributes.js";
import { ClashReader } from "./clash-reader.js";
import { CommitLog } from "./commit-log.js";
import { Diffs } from "./diffs.js";
import { Graph } from "./graph.js";
import { Hunks } from "./hunks.js";
import { MergeDrivers } from "./merge-drivers.js";
import { Merger } from "./merger.js";
import { Objects } from "./objects.js";
import { Projector } from "./projector.js";
import { Renames } from "./renames.js";
import type { Shadow } from "./shadow.js";

/** One shadow and the caches that name its objects. They are made and dropped together. */
export class Engine {
  readonly objects: Objects;
  readonly attributes: Attributes;
  readonly merger: Merger;
  readonly diffs: Diffs;
  readonly graph: Graph;
  readonly projector: Projector;
  readonly clashes: ClashReader;
  readonly renames: Renames;
  readonly hunks: Hunks;
  readonly drivers: MergeDrivers;
  readonly log: CommitLog;

  constructor(readonly shadow: Shadow) {
    this.objects = new Objects(shadow);
    this.diffs = new Diffs(shadow);
    this.attributes = new Attributes(shadow, this.objects, this.diffs);
    this.merger = new Merger(shadow);
    this.graph = new Graph(shadow, this.objects);
    this.projector = new Projector(this);
    this.renames = new Renames(shadow);
    this.clashes = new ClashReader(this.objects);
    this.hunks = new Hunks(shadow, this.objects);
    this.drivers = new MergeDrivers(shadow);
    this.log = new CommitLog(this.objects);
  }
}
