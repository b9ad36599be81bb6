import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** These replace modules, timers or variables, or import support code that registers a hook as it loads. */
const ISOLATED = [
  "test/forges/*.test.ts",
  "test/code/adding-a-language.test.ts",
  "test/library.test.ts",
  "test/judge/moves.property.test.ts",
  "test/scenarios/faults-processes.test.ts",
  "test/verify/typescript-processes.test.ts",
  "test/http/event-stream.test.ts",
];

/** With these, `npm test` would pass ten minutes on two cores. `npm run test:long` runs these alone. */
const LONG = [
  "test/forges/gitea.test.ts",
  "test/release/package.test.ts",
  "test/http/generated-client.test.ts",
  "test/scenarios/faults-repository.test.ts",
];

/** As the service does. */
const OPTIMISE_LATE = "--interrupt-budget=1000000";

export default defineConfig({
  test: {
    // Tests often wait for git or a timer, so one worker for each core leaves the machine partly idle.
    maxWorkers: Math.ceil(availableParallelism() * 2.5),
    execArgv: ["--min-semi-space-size=16", ...(process.versions.node.startsWith("20.") ? [OPTIMISE_LATE] : [])],
    // Tests run real git, so these limits only catch a hang.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // On a crowded machine a test of real processes can lose a race. scripts/test.mjs names each that needed this.
    retry: 1,
    projects: process.env.LONG_TESTS
      ? [{ extends: true, test: { name: "long", include: LONG } }]
      : [
          { extends: true, test: { name: "isolated", include: ISOLATED, exclude: LONG } },
          // Loading the service and warming its parsers costs more than most test files, so a worker does that once.
          {
            extends: true,
            test: { name: "shared", include: ["test/**/*.test.ts"], exclude: [...ISOLATED, ...LONG], isolate: false },
          },
        ],
  },
});
