import { perOwner } from "../../base/collections.js";
import { someOf } from "../../base/wording.js";
import type { Engine } from "../../git/index.js";
import { splitLines } from "../../git/index.js";
import type { Finding } from "../../model/finding.js";
import { LIMITS } from "../../model/limits.js";
import { completedAround, distinctRecords, measuredCompletions } from "../../work/completions.js";
import type { MeasuredWork, Work } from "../../work/work.js";
import { isMeasured, pathsOf } from "../../work/work.js";
import type { Clash } from "../clashes.js";
import { whitespaceOnly } from "../edits/whitespace.js";
import type { Inquiry } from "../inquiry.js";
import type { VerifiedBreak } from "../verification/verify.js";
import type { GitScanInquiry } from "./coordination.js";
import { coordination, scanSubject } from "./coordination.js";

const COORDINATED = "the work was coordinated";
const INHERITED = "the clash is inherited from another task's commits";
const SQUASHES_SEARCHED = 200;

/** A finding between `work` and `other`, which is absent for the base. */
interface Case {
  finding: Finding;
  clashes: Clash[];
  work: MeasuredWork;
  other: MeasuredWork | undefined;
}

/** Lowers a high finding to medium, so that it is reported and does not block, when every clash in it has an excuse. */
export async function lowerIfExcused(
  inquiry: GitScanInquiry,
  { finding, clashes, work, other }: Case,
): Promise<Finding> {
  if (finding.severity !== "high") return finding;
  const landed = other ? [] : await landedSinceIn(inquiry)(work);
  if (finding.type === "logical") return lowerBreak(inquiry, { finding, clashes, work, other }, landed);
  const { engine } = inquiry.git.view;
  const certain = clashes.filter(({ file, stale }) => !stale && finding.files.includes(file.path));
  const blank = await whitespaceOnly(
    engine,
    certain.map(({ file }) => file),
  );
  const everyAuthor = new Set<MeasuredWork>();
  const excuses = new Set<string | undefined>();
  for (const [index, clash] of certain.entries()) {
    const authors = other ? [other] : await authorsOf(engine, clash, landed);
    for (const author of authors) everyAuthor.add(author);
    excuses.add(
      blank[index] ? "white space alone is at fault" : excuseFor(inquiry, finding, clash.file.path, work, authors),
    );
  }
  const names = [...everyAuthor].map(({ taskId, agent }) => `task ${taskId} (${agent})`);
  const credit = !other && names.length > 0 ? `; the base has those lines from ${someOf(names)}` : "";
  const description = finding.description + credit;
  if (excuses.has(undefined) || excuses.size === 0) return { ...finding, description };
  return { ...finding, severity: "medium", description: [description, ...excuses].join("; ") };
}

/** A verifier's break, as a scan judges it: work that knew of each other does not block. */
export function lowerIfCoordinated(inquiry: Inquiry, broken: VerifiedBreak): VerifiedBreak {
  const [work, ...others] = broken.works;
  const findings = broken.findings.map((finding) =>
    work &&
    others.length > 0 &&
    finding.severity === "high" &&
    others.every((other) => finding.files.some(coordination(inquiry, work, other)))
      ? { ...finding, severity: "medium" as const, description: `${finding.description}; ${COORDINATED}` }
      : finding,
  );
  return { ...broken, findings };
}

function lowerBreak(inquiry: Inquiry, { finding, work, other }: Case, landed: MeasuredWork[]): Finding {
  const hasPart = (side: Work) => pathsOf(side).some((path) => finding.files.includes(path));
  const authors = other ? [other] : landed.filter(hasPart);
  const agreed =
    authors.length > 0 && authors.every((author) => finding.files.some(coordination(inquiry, work, author)));
  const inherited = [work, other].some((side) => side?.stacked && !hasPart(side));
  if (!agreed && !inherited) return finding;
  return { ...finding, severity: "medium", description: `${finding.description}; ${agreed ? COORDINATED : INHERITED}` };
}

function excuseFor(inquiry: Inquiry, finding: Finding, path: string, work: Work, authors: Work[]): string | undefined {
  const byAll = (test: (author: Work) => boolean | undefined) => authors.length > 0 && authors.every(test);
  const inherits = (side: Work) => side.stacked && !pathsOf(side).includes(path);
  if (byAll((author) => coordination(inquiry, work, author)(path))) return COORDINATED;
  if (inherits(work) || byAll(inherits)) return INHERITED;
  const wasJudged = (author: Work) =>
    author.landed && inquiry.policy.decisions.wasResolved({ finding, subject: scanSubject(inquiry, author, work) });
  return byAll(wasJudged) ? "a person has resolved this clash between the two tasks" : undefined;
}

/** One scan asks for each of its findings. */
const landedSinceIn = perOwner((inquiry: GitScanInquiry) => perOwner((work: Work) => landedSince(inquiry, work)));

/** The completions that may have landed since a piece of work left the base. */
async function landedSince(inquiry: GitScanInquiry, work: Work): Promise<MeasuredWork[]> {
  const { completions, repo, git, windowMs } = inquiry;
  const commits = await git.view.engine.graph.commitsSince(work.commit.sha, git.base.commit.sha);
  const records = distinctRecords(
    completions.atCommits(
      repo.name,
      commits.map(({ sha }) => sha),
    ),
    // A squash leaves no commit to find it by.
    completions.landedLater(repo.name, SQUASHES_SEARCHED),
    work.signal ? completedAround(inquiry, work.signal, windowMs) : [],
  );
  const works = await measuredCompletions(inquiry, records);
  return works.filter(isMeasured).filter(({ landed, taskId }) => landed && taskId !== work.taskId);
}

/** Those of the landed completions that wrote the base's side of a clash. None unless they account for all of it. */
async function authorsOf(engine: Engine, { file, text }: Clash, landed: MeasuredWork[]): Promise<MeasuredWork[]> {
  const authors = new Set<MeasuredWork>();
  const explained = new Set<unknown>();
  for (const work of landed) {
    const change = work.changes.find(({ path }) => path === file.path);
    if (!change) continue;
    if (text.regions.length === 0 && change.after === (file.ours ?? "")) return [work];
    const blobs = await engine.objects.blobs(
      [change.before, change.after].map((blob) => blob || "none"),
      LIMITS.quotedFileBytes,
    );
    const [before, after] = blobs.map((blob) => new Set(blob ? splitLines(blob) : []));
    const wrote = (line: string) => after?.has(line) && !before?.has(line);
    for (const region of text.regions.filter(({ ours }) => ours.lines.some(wrote))) {
      authors.add(work);
      explained.add(region);
    }
  }
  return explained.size === text.regions.length ? [...authors] : [];
}
