// Bundles the declarations of the public API, and of nothing else, so that users' compilers read no adapter's types.
import { execSync } from "node:child_process";
import { rmSync } from "node:fs";
import { isAbsolute } from "node:path";
import { build } from "rolldown";
import { dts } from "rolldown-plugin-dts";

const ALL = "dist/declarations";

execSync(`tsc -p tsconfig.build.json --outDir ${ALL}`, { stdio: "inherit" });

await build({
  input: {
    index: `${ALL}/services/system/index.d.ts`,
    testing: `${ALL}/services/system/testing.d.ts`,
    client: `${ALL}/services/client/index.d.ts`,
  },
  external: (name, importer) => importer !== undefined && !name.startsWith(".") && !isAbsolute(name),
  plugins: [dts({ dtsInput: true, tsconfig: false })],
  treeshake: { moduleSideEffects: false },
  checks: { bundlerTimings: false },
  output: { dir: "dist/types", cleanDir: true },
});

rmSync(ALL, { recursive: true });
