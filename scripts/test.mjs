import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import {
  adviceFor,
  BUBBLEWRAP,
  bubblewrapRefusal,
  CHROMIUM,
  find,
  GIT_LFS,
  GITEA,
  IN_CI,
  OPENSSL,
  provide,
  REDIS,
  SSHD,
} from "./programs.mjs";
import { ROOT, setUp } from "./setup.mjs";

function summary({ numPassedTests, numFailedTests, testResults }) {
  // A file that fails to load, or whose hook throws, has no failed test to show for it.
  const brokenFiles = testResults.filter(
    (file) => file.status === "failed" && !file.assertionResults.some((test) => test.status === "failed"),
  );
  const flaky = testResults
    .flatMap((file) => file.assertionResults)
    .filter(({ status, failureMessages }) => status === "passed" && failureMessages.length > 0);
  return { passed: numPassedTests, failed: numFailedTests + brokenFiles.length, flaky };
}

/** Tests make and remove thousands of repositories, which is much faster in memory, where there is room to run from. */
function scratchParent() {
  const mounts = existsSync("/proc/mounts") ? readFileSync("/proc/mounts", "utf8") : "";
  if (process.env.TMPDIR || !/ \/dev\/shm tmpfs rw(?!\S*noexec)/.test(mounts)) return tmpdir();
  const { bavail, bsize } = statfsSync("/dev/shm");
  return bavail * bsize > 2 ** 31 ? "/dev/shm" : tmpdir();
}

setUp();
const needed = [REDIS, CHROMIUM, GITEA, GIT_LFS, SSHD, OPENSSL, ...(process.platform === "linux" ? [BUBBLEWRAP] : [])];
const missing = needed.filter((program) => !provide(program));
const advice = missing.map((program) => `deconflict: ${adviceFor(program)}`).join("\n");
if (missing.length > 0 && IN_CI) {
  console.error(advice);
  process.exit(1);
}

const folder = mkdtempSync(join(scratchParent(), "deconflict-"));
const report = join(folder, "report.json");
const vitest = [join(ROOT, "node_modules/vitest/vitest.mjs"), "run", ...process.argv.slice(2)];
const reporters = ["--reporter=default", "--reporter=json", `--outputFile.json=${report}`];
// With huge pages, a worker starts a process in less than half the time.
const env = { GLIBC_TUNABLES: "glibc.malloc.hugetlb=1", ...process.env, TMPDIR: folder };
// The service looks for it on PATH, where a copy from conda-forge is not.
const bubblewrap = find(BUBBLEWRAP);
if (bubblewrap && !env.PATH.split(delimiter).includes(dirname(bubblewrap))) env.PATH += delimiter + dirname(bubblewrap);
const { status } = spawnSync(process.execPath, [...vitest, ...reporters], { cwd: ROOT, env, stdio: "inherit" });
const { passed, failed, flaky } = existsSync(report)
  ? summary(JSON.parse(readFileSync(report, "utf8")))
  : { passed: 0, failed: 0, flaky: [] };
rmSync(folder, { recursive: true, force: true, maxRetries: 3 });

for (const { fullName, failureMessages } of flaky) console.log(`FLAKY: ${fullName}\n${failureMessages[0]}`);
if (missing.length > 0) console.log(`${advice}\nThe tests that need it were SKIPPED.`);
const refusal = missing.includes(BUBBLEWRAP) ? undefined : bubblewrapRefusal();
if (refusal) console.log(`deconflict: ${refusal}\nThe tests of the sandbox were SKIPPED.`);
if (status !== 0 && failed === 0) console.log("The run failed outside any test; see above.");
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = status ?? 1;
