import sax from "sax";
import { plainText } from "../output.js";
import type { ReportEntry, ReportReader } from "./report.js";
import type { TreePaths } from "./tree-paths.js";

const CHUNK_CHARS = 32 * 1024;
/** Of a failure's text, which is searched for its place. */
const DETAIL_CHARS = 16 * 1024;
const CLASS_FILES = [".py", ".java", ".kt"];
/** `File "a.py", line 3`, or `a.ts:3` wherever it stands. */
const PLACE = /File "([^"\n]+)", line (\d+)|(?<![^\s(])((?:file:)?[^\s():]+):(\d+)/g;

type Attributes = Record<string, string | undefined>;

interface TestCase {
  attributes: Attributes;
  suites: Attributes[];
  fault?: { summary: string; detail: string };
  isSkipped?: boolean;
}

export const readJunit: ReportReader = async function* (text, paths, pace) {
  // On a command's output, other text may stand around the document.
  const [start, end] = [text.search(/<testsuites?[\s>/]/), text.lastIndexOf("</testsuite")];
  if (start < 0) throw new Error("is not JUnit XML");
  const xml = text.slice(start, end < start ? undefined : text.indexOf(">", end) + 1);

  const failed: TestCase[] = [];
  const suites: Attributes[] = [];
  let test: TestCase | undefined;
  let fault: TestCase["fault"];
  let ran = 0;
  const parser = sax.parser(true);
  parser.onopentag = ({ name, attributes }) => {
    if (name === "testsuite") suites.push(attributes);
    else if (name === "testcase") test = { attributes, suites: suites.slice(-8) };
    else if (name === "skipped" && test) test.isSkipped = true;
    else if (name === "failure" || name === "error") {
      fault = { summary: attributes.message ?? "", detail: "" };
      if (test) test.fault ??= fault;
      else failed.push({ attributes: {}, suites: suites.slice(-8), fault });
    }
  };
  parser.ontext = parser.oncdata = (part) => {
    if (fault) fault.detail += part.slice(0, DETAIL_CHARS - fault.detail.length);
  };
  parser.onclosetag = (name) => {
    fault = undefined;
    if (name === "testsuite") suites.pop();
    if (name !== "testcase" || !test) return;
    if (test.fault) failed.push(test);
    else if (!test.isSkipped) ran++;
    test = undefined;
  };
  parser.onerror = ({ message }) => {
    // Test runners copy a test's output without making it valid XML.
    if (!message.startsWith("Invalid character entity")) throw new Error(`is not XML (${message.split("\n")[0]})`);
    Object.assign(parser, { error: null });
  };
  for (let at = 0; at < xml.length; at += CHUNK_CHARS) {
    await pace();
    parser.write(xml.slice(at, at + CHUNK_CHARS));
    for (const each of failed.splice(0)) {
      ran++;
      yield entryOf(each, paths);
    }
  }
  parser.close();
  if (ran === 0) throw new Error("lists no test that ran");
};

function entryOf({ attributes, suites, fault }: TestCase, paths: TreePaths): ReportEntry {
  const { classname = "", name = suites.at(-1)?.name ?? "" } = attributes;
  const [summary, detail] = [plainText(fault?.summary ?? "").trim(), plainText(fault?.detail ?? "").trim()];
  const places = [...detail.matchAll(PLACE)]
    .map((match) => ({ path: paths.find(match[1] ?? match[3] ?? ""), line: Number(match[2] ?? match[4]) }))
    .filter(({ path }) => path);
  const names = [
    attributes.file,
    classname,
    suites.at(-1)?.file,
    suites.at(-1)?.name,
    ...classFiles(classname || name),
  ];
  const path = names.map((each) => each && paths.find(each)).find(Boolean) ?? places[0]?.path ?? "";
  const line = places.find((place) => place.path === path)?.line ?? Number(attributes.line);
  // pytest says only "collection failure", and marks the cause with an E.
  const cause = summary === "collection failure" ? /^E +(.*)/m.exec(detail)?.[1] : undefined;
  return {
    path,
    line,
    message: `${name}: ${cause ?? (summary || detail || "failed")}`,
    test: JSON.stringify([...suites.map((suite) => suite.name), classname, name]),
    cue: (summary || detail).split("\n", 1)[0]?.slice(0, 60) || name,
  };
}

/** `a.b.C` may be the class C in a/b.py, or a/b/C.java. */
function classFiles(dotted: string): string[] {
  const parts = dotted.replace(/\$.*/, "").split(".", 20);
  return parts.flatMap((_, cut) => CLASS_FILES.map((ending) => parts.slice(0, parts.length - cut).join("/") + ending));
}
