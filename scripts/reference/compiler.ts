import { resolve } from "node:path";
import ts from "typescript";

export const ENTRY_POINTS = {
  troupe: "services/system/index.ts",
  "troupe/testing": "services/system/testing.ts",
  "troupe/client": "services/client/index.ts",
};

/** The entry points and these files, under the project's own settings. "troupe" means its source. */
export function programOf(files: string[] = []): ts.Program {
  const { config } = ts.readConfigFile("tsconfig.json", ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, ".");
  const paths = Object.fromEntries(Object.entries(ENTRY_POINTS).map(([name, file]) => [name, [resolve(file)]]));
  const roots = [...Object.values(ENTRY_POINTS), ...files].map((file) => resolve(file));

  // Otherwise the order of a union would depend on what the compiler had looked at before.
  return ts.createProgram(roots, { ...options, paths, stableTypeOrdering: true });
}
