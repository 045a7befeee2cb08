import { defineConfig } from "vitest/config";

/** These would leave their mark on other files: one replaces a module, and n8n's library gives BigInt a `toJSON`. */
const ISOLATED = ["test/tools/builtin/crashes.test.ts", "test/n8n/*.test.ts"];

// Much of the time goes in waiting for servers and heartbeats, so more files run at once than there are cores.
// Hooks start servers and delete their data, which on a busy disk takes longer than any test.
const shared = { maxWorkers: 3, testTimeout: 60_000, hookTimeout: 120_000, unstubEnvs: true };

export default defineConfig({
  test: {
    globalSetup: ["test/support/build.ts"],
    reporters: ["default", "./test/support/skips.ts"],

    // Loading the SDKs and the product again for each file would take minutes in all.
    projects: [
      { test: { ...shared, name: "all", include: ["test/**/*.test.ts"], exclude: ISOLATED, isolate: false } },
      { test: { ...shared, name: "isolated", include: ISOLATED } },
    ],
  },
});
