const EXAMPLES = 2;
const WIDTH = 220;

const tally = (counts, name) => counts.set(name, (counts.get(name) ?? 0) + 1);
const listed = (counts) =>
  [...counts]
    .sort()
    .map(([name, count]) => `${name} ${count}`)
    .join(", ");

/** The rule of every finding, at any depth of an answer. */
function rulesIn(value) {
  if (typeof value !== "object" || value === null) return [];
  return value.rule && value.severity ? [value.rule] : Object.values(value).flatMap(rulesIn);
}

/** Collects the differences of all runs by kind, and what the runs exercised. */
export class Report {
  #groups = new Map();
  #addedKeys = new Map();
  #ignored = 0;
  #routes = new Map();
  #rules = new Map();
  #events = new Map();

  constructor(options) {
    this.options = options;
  }

  get differs() {
    return this.#groups.size > 0;
  }

  /** False for an added key, and for what `--ignore` matches. */
  counts(subject, { kind, path, old, now }) {
    const line = `${subject} ${path}: ${kind} ${JSON.stringify(old)} -> ${JSON.stringify(now)}`;
    return kind !== "added key" && !this.options.ignore.some((pattern) => pattern.test(line));
  }

  /** `place` is `{seed, step, action, after}`, where `after` is the step at which that run had already diverged. */
  add(subject, differences, place) {
    for (const difference of differences) {
      const { kind, path } = difference;
      if (kind === "added key") {
        const keys = this.#addedKeys.get(subject) ?? new Set();
        this.#addedKeys.set(subject, keys.add(path.replaceAll(/\[.*?\]/g, "[]")));
      } else if (this.counts(subject, difference)) {
        const title = `${subject} ${path.replaceAll(/\[\d+\]/g, "[]")}: ${kind}`;
        if (!this.#groups.has(title)) this.#groups.set(title, []);
        this.#groups.get(title).push({ ...difference, ...place });
        if (this.options.verbose) console.log(`  ${title}\n${this.#values(difference)}`);
      } else this.#ignored++;
    }
  }

  count(route, answer) {
    tally(this.#routes, answer.http_status < 400 ? route : "refused");
    for (const rule of rulesIn(answer)) tally(this.#rules, rule);
  }

  countEvents(events) {
    for (const { type } of events) tally(this.#events, type);
  }

  print() {
    console.log(
      `\nRequests: ${listed(this.#routes)}\nFindings: ${listed(this.#rules)}\nEvents: ${listed(this.#events)}`,
    );
    if (this.#addedKeys.size > 0) console.log("\nAdded keys:");
    for (const [subject, keys] of [...this.#addedKeys].sort()) console.log(`  ${subject}: ${[...keys].join(" ")}`);
    for (const title of [...this.#groups.keys()].sort()) this.#printGroup(title, this.#groups.get(title));
    const ignored = this.#ignored > 0 ? ` (${this.#ignored} ignored)` : "";
    console.log(`\n${this.differs ? `Kinds of difference: ${this.#groups.size}` : "No differences"}${ignored}`);
    if (this.differs) console.log("To replay one, add: --seed SEED --runs 1 --steps STEP --verbose");
  }

  #printGroup(title, found) {
    const seeds = [...new Set(found.map(({ seed }) => seed))].sort((a, b) => a - b);
    console.log(`\n${title} (${found.length} in seeds ${seeds.join(" ")})`);
    const firstOfEach = seeds.map((seed) => found.find((difference) => difference.seed === seed));
    const clearest = firstOfEach.sort((a, b) => Number(Boolean(a.after)) - Number(Boolean(b.after)) || a.step - b.step);
    for (const example of clearest.slice(0, EXAMPLES)) {
      const after = example.after ? ` (diverged at step ${example.after})` : "";
      console.log(`  seed ${example.seed} step ${example.step}${after}: ${this.#cut(example.action)}`);
      console.log(this.#values(example));
    }
  }

  #values({ old, now }) {
    const rows = Object.entries({ old, new: now }).filter(([, value]) => value !== undefined);
    return rows.map(([side, value]) => `    ${side}: ${this.#cut(JSON.stringify(value))}`).join("\n");
  }

  #cut(text) {
    return this.options.verbose || text.length <= WIDTH ? text : `${text.slice(0, WIDTH)}…`;
  }
}
