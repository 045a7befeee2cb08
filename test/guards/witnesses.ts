// Each looks for a failure, with a guard taken out or with none, and names the first that it finds.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Plugin } from "esbuild";
import type { JsonTestResults } from "vitest/reporters";
import type { Range } from "../simulation/result.ts";
import { resultsOf } from "../simulation/simulator.ts";
import { type Guard, sourceWithout } from "./guard.ts";

export async function failingSeed(range: Range, guard?: Guard) {
  for await (const result of resultsOf(range, { plugins: guard && [removing(guard)] })) {
    if (result.failure) return result;
  }
}

/** It throws if the tests could not be run, which proves nothing. */
export function failingTest(files: string[], guard?: Guard) {
  const folder = mkdtempSync(join(tmpdir(), "troupe-guards-"));
  const report = join(folder, "report.json");
  const options = ["--config", "test/guards/vitest.config.ts", "--reporter", "json", "--outputFile", report];

  try {
    const { status, stderr } = spawnSync(
      process.execPath,
      ["node_modules/vitest/vitest.mjs", "run", ...options, ...files],
      {
        env: { ...process.env, GUARD: guard?.rule ?? "" },
      },
    );

    const { testResults }: JsonTestResults = JSON.parse(readFileSync(report, "utf8"));
    const failed = testResults.flatMap((file) => file.assertionResults).find((test) => test.status === "failed");
    if (!failed && status !== 0) throw new Error(`${files.join(", ")} could not be run. ${stderr}`);
    return failed?.fullName;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function removing(guard: Guard): Plugin {
  return {
    name: "guard",
    setup: (build) =>
      build.onLoad({ filter: /\.ts$/ }, ({ path }) =>
        path === resolve(guard.file) ? { contents: sourceWithout(guard), loader: "ts" } : undefined,
      ),
  };
}
