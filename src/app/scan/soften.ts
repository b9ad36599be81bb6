import { someOf } from "../../base/wording.js";
import { clashDigest, conflictId } from "../../conflicts/identity.js";
import type { Clash } from "../../judge/clashes.js";
import { whitespaceOnly } from "../../judge/edits/whitespace.js";
import type { Finding } from "../../model/finding.js";
import { authorsOf, landedSince } from "./authors.js";
import { coordination } from "./coordination.js";
import { type CommittedWork, type GitContext, pathsOf, type ScanContext, sideOf } from "./work.js";

const COORDINATED = "the work was coordinated";
const INHERITED = "the clash is inherited from another task's commits";

/** A finding between `work` and `other`, which is absent for the base. */
interface Case {
  finding: Finding;
  clashes: Clash[];
  work: CommittedWork;
  other: CommittedWork | undefined;
}

/** Lowers a high finding to medium, so that it is reported and does not block, when every clash in it has an excuse. */
export async function soften(
  context: ScanContext,
  git: GitContext,
  { finding, clashes, work, other }: Case,
): Promise<Finding> {
  if (finding.severity !== "high") return finding;
  if (finding.type === "logical") return softenBreak(context, git, { finding, clashes, work, other });
  const certain = clashes.filter(({ file, stale }) => !stale && finding.files.includes(file.path));
  const landed = other ? [] : await landedSince(context, git, work);
  const blank = await whitespaceOnly(
    git.view.engine,
    certain.map(({ file }) => file),
  );
  const everyAuthor = new Set<CommittedWork>();
  const excuses = new Set<string | undefined>();
  for (const [index, clash] of certain.entries()) {
    const authors = other ? [other] : await authorsOf(git, clash, landed);
    for (const author of authors) everyAuthor.add(author);
    excuses.add(
      blank[index] ? "white space alone is at fault" : excuseFor(context, finding, clash.file.path, work, authors),
    );
  }
  const names = [...everyAuthor].map(({ taskId, agent }) => `task ${taskId} (${agent})`);
  const credit = !other && names.length > 0 ? `; the base has those lines from ${someOf(names)}` : "";
  const description = finding.description + credit;
  if (excuses.has(undefined) || excuses.size === 0) return { ...finding, description };
  return { ...finding, severity: "medium", description: [description, ...excuses].join("; ") };
}

async function softenBreak(context: ScanContext, git: GitContext, { finding, work, other }: Case): Promise<Finding> {
  const hasPart = (side: CommittedWork) => pathsOf(side).some((path) => finding.files.includes(path));
  const authors = other ? [other] : (await landedSince(context, git, work)).filter(hasPart);
  const agreed =
    authors.length > 0 && authors.every((author) => finding.files.some(coordination(context, work, author)));
  const inherited = [work, other].some((side) => side?.stacked && !hasPart(side));
  if (!agreed && !inherited) return finding;
  return { ...finding, severity: "medium", description: `${finding.description}; ${agreed ? COORDINATED : INHERITED}` };
}

function excuseFor(
  context: ScanContext,
  finding: Finding,
  path: string,
  work: CommittedWork,
  authors: CommittedWork[],
): string | undefined {
  const byAll = (test: (author: CommittedWork) => boolean) => authors.length > 0 && authors.every(test);
  const inherits = (side: CommittedWork) => side.stacked === true && !pathsOf(side).includes(path);
  if (byAll((author) => coordination(context, work, author)(path))) return COORDINATED;
  if (inherits(work) || byAll(inherits)) return INHERITED;
  const wasJudged = (author: CommittedWork) => {
    const id = conflictId(context.repo.name, { finding, subject: { sides: [sideOf(author), sideOf(work)] } });
    return author.landed && context.store.conflicts.get(id)?.life?.resolved?.clash === clashDigest(finding);
  };
  return byAll(wasJudged) ? "a person has resolved this clash between the two tasks" : undefined;
}
