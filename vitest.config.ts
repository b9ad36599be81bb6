import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Tests often wait for git or a timer, so one worker for each core leaves the machine partly idle.
    maxWorkers: "150%",
    // Each worker is short-lived, so optimising its code costs more than it saves.
    execArgv: ["--no-opt", "--min-semi-space-size=16"],
    // Tests run real git, so these limits only catch a hang.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
