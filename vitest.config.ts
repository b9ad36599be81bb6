import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Tests mostly wait for git, so the default of one less than the cores leaves a small machine idle.
    maxWorkers: "100%",
    // Tests run real git, so these limits only catch a hang.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
