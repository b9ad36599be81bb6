import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { git } from "../../bench/support/git.mjs";
import { Service } from "../service.mjs";
import { commandRows, settingRows } from "./command-line.mjs";
import { packageRows } from "./package.mjs";
import { routeRows, toolRows } from "./service.mjs";

/** Everything that a built checkout offers, as lines of `SUBJECT: WORD WORD`. `schemas.mjs` explains the words. */
export async function listSurface(checkout) {
  const main = join(checkout, "dist/main.js");
  const folder = mkdtempSync(join(tmpdir(), "deconflict-surface-"));
  const service = new Service(checkout, join(folder, "data"), ["--repo", join(folder, "repo")]);
  try {
    git(folder, ["init", "--initial-branch=main", "repo"]);
    git(join(folder, "repo"), ["commit", "--allow-empty", "--message=Start"]);
    await service.start();
    const rows = [
      ...(await routeRows(service)),
      ...(await toolRows(service)),
      ...commandRows(main),
      ...settingRows(main, folder, service.url),
      ...(await packageRows(checkout)),
    ];
    return rows.map(([subject, words]) => `${[`${subject}:`, ...new Set(words)].join(" ")}\n`).join("");
  } finally {
    await service.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}
