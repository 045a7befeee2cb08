import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: ["test/support/build.ts"],
    reporters: ["default", "./test/support/skips.ts"],
    // Much of the time goes in waiting for servers and heartbeats, so more files run at once than there are cores.
    maxWorkers: 3,
    testTimeout: 60_000,
  },
});
