import { perOwner } from "../base/collections.js";
import type { Checkout, Engine } from "../git/index.js";
import type { WorkLine } from "./lines.js";
import type { Mention } from "./sources.js";
import type { BaseView, KeptWork, Survey } from "./survey.js";

/** The clock plays a part in what is idle, and a failure to read may pass, so nothing is taken over for longer. */
const HOLDS_MS = 5000;

interface Standing {
  /** The base, and the time. */
  moment: string;
  line: WorkLine;
  tracked: unknown;
}

const standingsIn = perOwner((_engine: Engine) => new WeakMap<KeptWork, Standing>());

/** What earlier requests made of each plain branch. Between two checks few move, and the rest need not be judged again. */
export class StillWork<Tracked> {
  readonly #moment: string;
  readonly #standings: WeakMap<KeptWork, Standing>;

  /** Without `checkouts` it knows and keeps nothing. */
  constructor(
    private readonly survey: Survey,
    { view, base }: BaseView,
    private readonly checkouts: Checkout[] | undefined,
  ) {
    this.#moment = `${base.label} ${base.commit.sha} ${Math.floor(survey.memory.now / HOLDS_MS)}`;
    this.#standings = standingsIn(view.engine);
  }

  get(line: WorkLine, id: string): Tracked | undefined {
    const record = this.#recordOf(line, id);
    const known = record && this.#standings.get(record);
    return known?.moment === this.#moment && isAlike(known.line, line) ? (known.tracked as Tracked) : undefined;
  }

  set(line: WorkLine, id: string, tracked: Tracked): void {
    const record = this.#recordOf(line, id);
    if (record) this.#standings.set(record, { moment: this.#moment, line, tracked });
  }

  /** Undefined where more decides than the line, its record and the base: a worktree, a pull request or other tasks. */
  #recordOf({ work, mentions, checkout }: WorkLine, id: string): KeptWork | undefined {
    const record = this.survey.memory.records.get(id);
    if (!record || !work.commit || work.warnings || checkout || record.pull || record.handed_over) return undefined;
    const isMidway = ({ label, head }: Checkout) => !head && label === record.worktree;
    const isPlain = ({ pull, taskId }: Mention) => !pull && (taskId ?? mentions[0]?.taskId) === mentions[0]?.taskId;
    return this.checkouts?.some(isMidway) === false && mentions.every(isPlain) ? record : undefined;
  }
}

function isAlike(one: WorkLine, two: WorkLine): boolean {
  const { name, label, matched, commit } = one.work;
  const { work, mentions } = two;
  if (one.ref !== two.ref || name !== work.name || label !== work.label || matched !== work.matched) return false;
  if (commit?.sha !== work.commit?.sha || one.mentions.length !== mentions.length) return false;
  return one.mentions.every((mention, index) => saysTheSame(mention, mentions[index] as Mention));
}

function saysTheSame(one: Mention, two: Mention): boolean {
  return (
    one.taskId === two.taskId &&
    one.agent === two.agent &&
    one.heldBy === two.heldBy &&
    one.isAbandoned === two.isAbandoned &&
    one.pattern === two.pattern
  );
}
