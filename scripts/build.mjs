// Bundles the command, the library and the dashboard. Dependencies stay outside, and lazy imports stay lazy.
import { chmodSync, cpSync, rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { buildDashboard } from "./build-dashboard.mjs";

rmSync("dist", { recursive: true, force: true });

const options = {
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  packages: "external",
  logLevel: "warning",
};

await build({
  ...options,
  entryPoints: {
    cli: "services/cli/main.ts",
    index: "services/system/index.ts",
    testing: "services/system/testing.ts",
    client: "services/client/index.ts",
    "reading-thread": "services/reading/threads/main.ts",
    "query-process": "infra/sqlite/query-process.ts",
  },
  outdir: "dist",
  splitting: true,
});

// A bundle of its own, so that it has no bearing on how the product is split.
await build({ ...options, entryPoints: ["services/contracts/editors.ts"], outfile: "dist/editors.js" });
const { writeEditorSchemas } = await import(pathToFileURL("dist/editors.js"));
writeEditorSchemas("dist/schemas");
rmSync("dist/editors.js");

await buildDashboard();

cpSync("services/prompts/built-in", "dist/built-in", { recursive: true });
chmodSync("dist/cli.js", 0o755);
