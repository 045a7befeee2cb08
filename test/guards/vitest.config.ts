// Runs tests with the guard that GUARD names taken out, as its file is loaded.
import { resolve } from "node:path";
import { defineConfig } from "vitest/config";
import { sourceWithout } from "./guard.ts";
import { GUARDS } from "./guards.ts";

const guard = GUARDS.find(({ rule }) => rule === process.env.GUARD);

export default defineConfig({
  plugins: [
    {
      name: "guard",
      enforce: "pre",
      load: (id) => (guard && id === resolve(guard.file) ? sourceWithout(guard) : undefined),
    },
  ],
  test: { root: process.cwd(), testTimeout: 30_000, unstubEnvs: true, bail: 1, isolate: false, maxWorkers: 1 },
});
