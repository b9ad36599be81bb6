import { plainLines } from "../output.js";
import type { ReportEntry, ReportReader } from "./report.js";
import type { TreePaths } from "./tree-paths.js";

/** `file(line,col): text` of tsc, its pretty `file:line:col - text`, and everyone else's `file:line[:col]: text`. */
const LOCATED = /^\s*(?:vet: )?([^\s:][^:]*?)(?:\((\d+)(?:,\d+)*\) ?:|:(\d+)(?::\d+)?(?::| -)) +(\S.*)/;
const UNLOCATED = /^(?:fatal )?error(?:\[\w+\]| TS\d+)?: /;
const ARROW = /^\s*--> (.+?):(\d+):\d+$/;
const NO_FAILURE = /^(?:warning|note|help|info|information|hint|remark|\w+Warning)\b|^(?:required from|in \S+$)/;
/** These only count the failures above them. */
const SUMMARY = /^error: (?:could not compile|aborting due to|test failed, to rerun|\d+ targets? failed)/;

const UNITTEST = /^(?:FAIL|ERROR): (\S+ \(.*)/;
const FRAME = /^\s+File "(.+)", line (\d+)/;
const GO_TEST = /^\s*--- FAIL: (\S+)/;
const GO_LOG = /^\s+(\S+\.go):(\d+):? (.*)/;
const GO_PACKAGE = /^FAIL\t(\S+)(.*)/;
const RUST_PANIC = /^thread '(.+?)'(?: \(\d+\))? panicked at (.+?):(\d+):\d+:$/;

/** Reads a tool's output line by line. Some failures take several. */
class LineReader {
  readonly found: ReportEntry[] = [];
  #unittest: string | undefined;
  /** The innermost frame so far that is in the tree. */
  #traceback: { path: string; line: number; cue: string } | undefined;
  /** Go names a package after its tests, whose files it gives without their folder. */
  #goTests: { name: string; cue: string; places: RegExpExecArray[] }[] = [];

  constructor(private readonly paths: TreePaths) {}

  read(text: string, next = ""): void {
    if (!this.#python(text) && !this.#go(text) && !this.#rust(text, next)) this.#diagnostic(text, next);
  }

  endGoPackage(name: string): void {
    const tests = this.#goTests.splice(0);
    for (const [index, { name: test, cue, places }] of tests.entries()) {
      if (places.length === 0 && tests[index + 1]?.name.startsWith(`${test}/`)) continue;
      const place = places.find(([, file = ""]) => this.paths.find(file, name));
      const path = place ? this.paths.find(place[1] ?? "", name) : "";
      const said = places.filter(([whole]) => whole.startsWith(" ")).map(([, , , words]) => words);
      const message = `${test}: ${said.join("\n") || "failed"}`;
      this.found.push({ path, line: Number(place?.[2] ?? 0), message, test: `${name} ${test}`, cue });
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
    if (test) this.#goTests.push({ name: test[1] ?? "", cue: text, places: [] });
    // Outside a failed test, this is only a log.
    else if (log) this.#goTests.at(-1)?.places.push(log);
    else if (failed) {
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
    const test = /^(?:main|<unnamed>)$/.test(thread) ? undefined : thread;
    this.found.push({
      path: this.paths.find(file),
      line: Number(line),
      message: `${thread}: ${next}`,
      test,
      cue: text,
    });
    return true;
  }

  #diagnostic(text: string, next: string): void {
    if (UNLOCATED.test(text)) {
      const [, file = "", line = 0] = ARROW.exec(next) ?? [];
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
