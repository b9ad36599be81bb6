import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Tests run real git, so these limits only catch a hang.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
