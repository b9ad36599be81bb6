import { RUN_LIMITS } from "../limits.js";
import { plainLines } from "../output.js";
import type { ReportEntry, ReportReader } from "./report.js";
import type { TreePaths } from "./tree-paths.js";

/** `file(line,col): text` of tsc, its pretty `file:line:col - text`, and everyone else's `file:line[:col]: text`. */
const LOCATED = /^\s*(?:vet: )?([^\s:][^:]*?)(?:\((\d+)(?:,\d+)*\) ?:|:(\d+)(?::\d+)?(?::| -)) +(\S.*)/;
const UNLOCATED = /^(?:fatal )?error(?:\[\w+\]| TS\d+)?: /;
const ARROW = /^\s*--> (.+?):(\d+):\d+$/;
const STALE_LOCK = /\block file (\S+)/;
const NO_FAILURE = /^(?:warning|note|help|info|information|hint|remark|\w+Warning)\b|^(?:required from|in \S+$)/;
/** These only count the failures above them. */
const SUMMARY = /^error: (?:could not compile|aborting due to|test failed, to rerun|\d+ targets? failed)/;

const UNITTEST = /^(?:FAIL|ERROR): (\S+ \(.*)/;
const FRAME = /^\s+File "(.+)", line (\d+)/;
const GO_TEST = /^\s*--- FAIL: (\S+)/;
const GO_LOG = /^\s+(\S+\.go):(\d+):? (.*)/;
const GO_PACKAGE = /^FAIL\t(\S+)(.*)/;
const RUST_PANIC = /^thread '(.+?)'(?: \(\d+\))? panicked at (.+?):(\d+):\d+:$/;

const GO_LINES_KEPT = 20;

interface GoTest {
  name: string;
  cue: string;
  places: { file: string; line: number }[];
  said: string[];
}

/** Reads a tool's output line by line. Some failures take several. */
class LineReader {
  readonly found: ReportEntry[] = [];
  #unittest: string | undefined;
  /** The innermost frame so far that is in the tree. */
  #traceback: { path: string; line: number; cue: string } | undefined;
  /** Go names a package after its tests, whose files it gives without their folder. */
  #goTests: GoTest[] = [];

  constructor(private readonly paths: TreePaths) {}

  read(text: string, next = ""): void {
    if (!this.#python(text) && !this.#go(text) && !this.#rust(text, next)) this.#diagnostic(text, next);
  }

  endGoPackage(name: string): void {
    const tests = this.#goTests.splice(0);
    for (const [index, { name: test, cue, places, said }] of tests.entries()) {
      // It failed only because its subtest did.
      if (places.length === 0 && tests[index + 1]?.name.startsWith(`${test}/`)) continue;
      const place = places.find(({ file }) => this.paths.find(file, name));
      const path = place ? this.paths.find(place.file, name) : "";
      const message = `${test}: ${said.join("\n") || "failed"}`;
      this.found.push({ path, line: place?.line ?? 0, message, test: `${name} ${test}`, cue });
    }
  }

  #python(text: string): boolean {
    const [header, frame] = [UNITTEST.exec(text), FRAME.exec(text)];
    if (header) this.#unittest = header[1];
    else if (frame) {
      const path = this.paths.find(frame[1] ?? "");
      const cue = this.#traceback?.cue ?? text;
      if (path || !this.#traceback) this.#traceback = { path, line: Number(frame[2]), cue };
    } else if (!this.#traceback) return false;
    else if (/^\S/.test(text)) {
      const test = this.#unittest;
      this.found.push({ ...this.#traceback, message: test ? `${test}: ${text}` : text, test });
      [this.#traceback, this.#unittest] = [undefined, undefined];
    }
    return true;
  }

  #go(text: string): boolean {
    const [test, log, failed] = [GO_TEST.exec(text), GO_LOG.exec(text), GO_PACKAGE.exec(text)];
    const current = this.#goTests.at(-1);
    if (current && current.said.length < GO_LINES_KEPT && text.startsWith("panic: ")) current.said.push(text);
    if (test) {
      if (this.#goTests.length > RUN_LIMITS.failures) this.endGoPackage("");
      this.#goTests.push({ name: test[1] ?? "", cue: text, places: [], said: [] });
    } else if (log) {
      const [, file = "", line, words = ""] = log;
      // Outside a failed test, this is only a log.
      if (!current || current.places.length === GO_LINES_KEPT) return true;
      current.places.push({ file, line: Number(line) });
      // The frames of a panic start with a tab.
      if (text.startsWith(" ")) current.said.push(words);
    } else if (failed) {
      const [, name = "", rest = ""] = failed;
      if (this.#goTests.length === 0 && !rest.includes("[build failed]"))
        this.found.push({ path: "", line: 0, message: `${name} failed`, test: name, cue: text });
      this.endGoPackage(name);
    }
    return Boolean(test ?? log ?? failed);
  }

  #rust(text: string, next: string): boolean {
    const [, thread, file = "", line] = RUST_PANIC.exec(text) ?? [];
    if (thread === undefined) return false;
    const path = this.paths.find(file);
    // A test's thread has its name, which other crates may use too.
    const test = /^(?:main|<unnamed>)$/.test(thread) ? undefined : `${path} ${thread}`;
    this.found.push({ path, line: Number(line), message: `${thread}: ${next}`, test, cue: text });
    return true;
  }

  #diagnostic(text: string, next: string): void {
    if (UNLOCATED.test(text)) {
      const [, file = "", line = 0] = ARROW.exec(next) ?? STALE_LOCK.exec(text) ?? [];
      if (!SUMMARY.test(text))
        this.found.push({ path: this.paths.find(file), line: Number(line), message: text, cue: text });
      return;
    }
    const [, file, inBrackets, afterColon, message = ""] = LOCATED.exec(text) ?? [];
    if (file === undefined || NO_FAILURE.test(message)) return;
    const path = this.paths.find(file);
    if (path) this.found.push({ path, line: Number(inBrackets ?? afterColon), message, cue: text });
    // Much else has this shape, such as a time of day.
    else if (/^(?:fatal )?error\b/.test(message) && /\.[a-z]\w*$/i.test(file))
      this.found.push({ path, line: 0, message: `${file.trim()}: ${message}`, cue: text });
  }
}

export const readLines: ReportReader = async function* (text, paths, pace) {
  const reader = new LineReader(paths);
  let last = "";
  for await (const lines of plainLines(text, pace)) {
    for (const line of lines) {
      reader.read(last, line);
      last = line;
    }
    yield* reader.found.splice(0);
  }
  reader.read(last);
  reader.endGoPackage("");
  yield* reader.found;
};
