import { LRUCache } from "lru-cache";
import { slices, zip } from "../base/collections.js";
import { pace } from "../base/pace.js";
import { isTest } from "../code/api/hints.js";
import { isUnsupportedSource, isVendored, sourceKindOf } from "../code/languages/registry.js";
import type { Commit, Engine, TreeEntry } from "../git/index.js";
import { changedFiles, changesBefore } from "../git/index.js";
import { orThrow } from "../model/errors.js";
import { contentsOf } from "../tasks/predict/contents.js";
import { FileIndex } from "../tasks/predict/file-index.js";
import { PREDICTION_LIMITS } from "../tasks/predict/limits.js";
import { type Prediction, predict } from "../tasks/predict/predict.js";

const BLOBS_AT_ONCE = 100;

export function isSourceFile(path: string): boolean {
  return (sourceKindOf(path) !== undefined || isUnsupportedSource(path)) && !isTest(path) && !isVendored(path);
}

/** Keeps one repository's index in step with its base, and remembers what it predicted there. */
export class Predictor {
  #known: { tip: Commit; index: FileIndex } | undefined;
  #turn: Promise<unknown> = Promise.resolve();
  readonly #byText = new LRUCache<string, Prediction[]>({ max: PREDICTION_LIMITS.cachedTasks });

  /** Callers take turns, since the index is changed in place. */
  predict(engine: Engine, tip: Commit, texts: string[]): Promise<Prediction[][]> {
    const cached = this.#known?.tip.sha === tip.sha ? texts.map((text) => this.#byText.get(text)) : undefined;
    if (cached?.every((each) => each !== undefined)) return Promise.resolve(cached);
    const answer = this.#turn.then(async () => {
      const index = await this.#indexAt(engine, tip);
      const all: Prediction[][] = [];
      for (const text of texts) {
        const predictions = this.#byText.get(text) ?? predict(text, index);
        this.#byText.set(text, predictions);
        all.push(predictions);
        await pace();
      }
      return all;
    });
    this.#turn = answer.catch(() => {});
    return answer;
  }

  async #indexAt(engine: Engine, tip: Commit): Promise<FileIndex> {
    const known = this.#known;
    if (known?.tip.sha === tip.sha) return known.index;
    // An update that fails half way leaves nothing behind.
    this.#known = undefined;
    this.#byText.clear();
    const from = known && (await canAdvance(engine, known.index, known.tip, tip)) ? known : undefined;
    const index = from?.index ?? new FileIndex();
    if (from) {
      const changes = changedFiles(orThrow(await engine.diffs.one({ from: from.tip.sha, to: tip.sha })));
      for (const { path, status } of changes) if (status === "D") index.delete(path);
      const present = changes.filter(({ status }) => status !== "D");
      await addFiles(
        engine,
        index,
        present.map(({ path, after, mode }) => ({ path, oid: after, mode })),
      );
    } else await addFiles(engine, index, await engine.objects.files(tip.tree));
    // A partial clone may lack old trees, and paths and symbols still say much.
    const history = await changesBefore(engine, tip.sha, PREDICTION_LIMITS.commits, from?.tip.sha).catch(() => []);
    for (const change of history) {
      index.history.add(change);
      await pace();
    }
    this.#known = { tip, index };
    return index;
  }
}

async function canAdvance({ graph }: Engine, index: FileIndex, from: Commit, to: Commit): Promise<boolean> {
  if (index.history.commitCount >= 2 * PREDICTION_LIMITS.commits) return false;
  return (await graph.mergeBases(from.sha, to.sha).catch((): string[] => [])).includes(from.sha);
}

async function addFiles({ objects }: Engine, index: FileIndex, entries: TreeEntry[]): Promise<void> {
  const sources: TreeEntry[] = [];
  const others: TreeEntry[] = [];
  for (const entry of entries) {
    if (!isVendored(entry.path))
      (entry.mode.startsWith("100") && isSourceFile(entry.path) ? sources : others).push(entry);
    await pace();
  }
  for (const batch of slices(sources.slice(0, PREDICTION_LIMITS.files), BLOBS_AT_ONCE)) {
    const ids = batch.map(({ oid }) => oid);
    const blobs = index.hasRoomForContents
      ? await objects.blobs(ids, PREDICTION_LIMITS.sourceBytes).catch(() => undefined)
      : undefined;
    for (const [{ path }, blob] of zip(batch, blobs ?? ids.map(() => undefined))) {
      index.put(path, true, blob && contentsOf(blob.toString()));
      await pace();
    }
  }
  for (const { path } of others) {
    index.put(path, false);
    await pace();
  }
}
