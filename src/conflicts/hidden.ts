import { zip } from "../base/collections.js";
import { decodeBlob } from "../base/text.js";
import { canReadSettings } from "../code/detectors.js";
import { ENTANGLED } from "../judge/completions/shared.js";
import type { Inquiry } from "../judge/inquiry.js";
import type { CoverageGap } from "../model/coverage.js";
import { LIMITS } from "../model/limits.js";
import { tipOf } from "../work/follow.js";
import type { Ruling } from "./ledger.js";
import type { FollowedConflict } from "./sides.js";

/** The gaps that say no more than the comparison that saw the conflict could, and so cannot hide it. */
const HARMLESS = [
  "unsupported_language",
  "custom_merge_driver",
  "submodule_not_judged",
  "merge_setting_ignored",
  "lines_not_compared",
  ENTANGLED,
];

/** A worktree that has been deleted hides nothing, since its uncommitted lines went with it. */
const UNREAD_WORKTREE = ["worktree_busy", "worktree_too_large", "worktree_unreadable"];

/** A conflict that was not found has ended only if nothing that went unread could hold it. */
export async function unlessHidden(
  { inspection, git }: Inquiry,
  { conflict, sides }: FollowedConflict,
  ruling: Ruling,
): Promise<Ruling | undefined> {
  const names = [
    "",
    git?.base.name,
    ...sides.flatMap(({ work, completed }) => [work, ...completed].map(({ name }) => name)),
  ];
  const mayHide = (code: string) =>
    code.startsWith("worktree_") ? conflict.uncommitted && UNREAD_WORKTREE.includes(code) : !HARMLESS.includes(code);
  const gaps = inspection.gaps.filter(
    ({ level, ref, code }) =>
      names.includes(ref) && mayHide(code) && (level === "merge" || conflict.type === "logical"),
  );
  const isWhole = ({ files, code }: CoverageGap) => files.length === 0 || code === "too_many_files";
  const unread = gaps.flatMap(({ files }) => files);
  if (gaps.some(isWhole) || unread.some((path) => conflict.files.includes(path))) return undefined;
  if (!git || conflict.type !== "logical") return ruling;
  const entangled = inspection.gaps.flatMap(({ code, files }) => (code === ENTANGLED ? files : []));
  if (conflict.files.every((path) => entangled.includes(path))) return undefined;

  const tips = await Promise.all(conflict.subject.sides.map((side) => tipOf(git, side)));
  const commits = [...new Set([git.base.commit.sha, ...tips])];
  const anyVersion = async (paths: string[], maxBytes: number, test: (text: string, path: string) => boolean) => {
    const versions = commits.flatMap((sha) => paths.map((path) => ({ path, name: `${sha}:${path}` })));
    const blobs = await git.view.engine.objects.blobsOrSizes(
      versions.map(({ name }) => name),
      maxBytes,
    );
    return zip(versions, blobs).some(
      ([{ path }, blob]) => typeof blob === "number" || (blob && test(decodeBlob(blob) ?? "", path)),
    );
  };
  // The rules for settings pass over a file that they cannot read by key, as they do over a template.
  const settings = conflict.rule === "config_contradiction" ? conflict.files : [];
  if (await anyVersion(settings, LIMITS.analysedFileBytes, (text, path) => !canReadSettings(path, text)))
    return undefined;
  // The break may have moved into a file that went unread, but only if that file has the name at fault.
  const word = conflict.symbol.match(/[\p{L}\p{N}_$]+/gu)?.at(-1) ?? "";
  return (await anyVersion(unread, LIMITS.quotedFileBytes, (text) => text.includes(word))) ? undefined : ruling;
}
