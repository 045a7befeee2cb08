// Bundles the command, the library and the dashboard. Lazy imports stay lazy.
import { chmodSync, cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { isAbsolute, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "rolldown";
import { buildDashboard } from "./build-dashboard.mjs";
import { licencesOf } from "./licences.mjs";

/** Most starts need these, and finding and reading their hundred files would double a start's time. */
const BUNDLED = /^(zod|xstate|liquidjs|js-yaml|jsonrepair|croner|dotenv|commander)(\/|$)/;

const options = {
  platform: "node",
  transform: { target: "node20" },
  external: (name, importer) =>
    importer !== undefined &&
    !(
      name.startsWith(".") ||
      isAbsolute(name) ||
      BUNDLED.test(name) ||
      relative(".", importer).includes("node_modules")
    ),
};

// The declarations are slow to make, and have a script of their own.
mkdirSync("dist", { recursive: true });
for (const name of readdirSync("dist")) if (name !== "types") rmSync(`dist/${name}`, { recursive: true });

const { output } = await build({
  ...options,
  input: {
    cli: "services/cli/main.ts",
    index: "services/system/index.ts",
    testing: "services/system/testing.ts",
    client: "services/client/index.ts",
    "reading-thread": "services/reading/threads/main.ts",
    "query-process": "infra/sqlite/query-process.ts",
  },
  output: { dir: "dist", comments: false },
});

const sucrase = await build({
  ...options,
  input: "sucrase",
  resolve: { mainFields: ["module", "main"] },
  output: { file: "dist/sucrase.cjs", format: "cjs", minify: true },
});

const sources = [...output, ...sucrase.output].flatMap(({ moduleIds = [] }) => moduleIds);
writeFileSync("dist/LICENSES.txt", licencesOf(sources));

// A bundle of its own, so that it has no bearing on how the product is split.
await build({
  ...options,
  input: "services/contracts/editors.ts",
  output: { file: "dist/editors.js", codeSplitting: false },
});
const { writeEditorSchemas } = await import(pathToFileURL("dist/editors.js"));
writeEditorSchemas("dist/schemas");
rmSync("dist/editors.js");

await buildDashboard();

cpSync("services/prompts/built-in", "dist/built-in", { recursive: true });
for (const name of ["starter", "tour"]) {
  cpSync(`examples/${name}`, `dist/templates/${name}`, { recursive: true, filter: (path) => !/[\\/]\./.test(path) });
}
chmodSync("dist/cli.js", 0o755);
