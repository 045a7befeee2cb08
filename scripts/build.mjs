// Bundles the command and the library. Dependencies stay outside, and lazy imports stay lazy.
import { chmodSync, cpSync, rmSync } from "node:fs";
import { build } from "esbuild";

rmSync("dist", { recursive: true, force: true });

await build({
  entryPoints: {
    cli: "services/cli/main.ts",
    index: "services/system/index.ts",
    "reading-thread": "services/reading/threads/main.ts",
  },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  packages: "external",
  logLevel: "warning",
});

cpSync("services/prompts/built-in", "dist/built-in", { recursive: true });
chmodSync("dist/cli.js", 0o755);
