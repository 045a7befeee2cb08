// Seeds run as one bundle in a process of their own. That is quicker than a test runner, and makes a lazy import
// take no real time, so a seed goes the same way alone as among others.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { build, type Plugin } from "esbuild";
import type { Range, Result } from "./result.ts";

/** A seed that takes this long, in real milliseconds, is going round without its clock. */
const STUCK_AFTER = 60_000;
/**
 * A crashed host closes nothing, and Node never frees a signal from `AbortSignal.any` while it has a listener. So a
 * crash in the middle of an embedding keeps its whole seed in memory, until a fresh process takes over.
 */
const SEEDS_A_PROCESS = 4000;
/** Nearly all that a seed makes is garbage by its end, and should never reach the old heap. */
const QUICK = ["--min-semi-space-size=32", "--max-semi-space-size=32", "--single-threaded-gc"];

interface Options {
  /** They may change the source as it is loaded. */
  plugins?: Plugin[];
  isTracing?: boolean;
}

/** Gives each seed's result as it comes. Leaving the loop ends the work. */
export async function* resultsOf([first, last]: Range, { plugins, isTracing = false }: Options = {}) {
  const folder = mkdtempSync(join(tmpdir(), "troupe-simulation-"));

  try {
    await bundleInto(folder, plugins);

    for (let next = first; next <= last; ) {
      for await (const result of runFrom([next, Math.min(last, next + SEEDS_A_PROCESS - 1)], folder, isTracing)) {
        next = result.seed + 1;
        yield result;
      }
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function bundleInto(folder: string, plugins: Plugin[] | undefined) {
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"));
  symlinkSync(resolve("services/prompts/built-in"), join(folder, "built-in"));

  await build({
    entryPoints: ["test/simulation/main.ts"],
    outfile: join(folder, "main.mjs"),
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node20",
    packages: "external",
    sourcemap: true,
    plugins,
  });
}

/** If the process dies, that is the failure of the seed that it was on. */
async function* runFrom([first, last]: Range, folder: string, isTracing: boolean): AsyncGenerator<Result> {
  const main = [join(folder, "main.mjs"), folder, `${first}-${last}`];
  const flags = isTracing ? ["--enable-source-maps", ...main, "--trace"] : [...QUICK, ...main];

  const child = spawn(process.execPath, flags, { stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(child, "close");
  const watchdog = setTimeout(() => child.kill("SIGKILL"), STUCK_AFTER);
  let seed = first;

  try {
    for await (const line of createInterface(child.stdout)) {
      watchdog.refresh();
      seed++;
      yield JSON.parse(line);
    }

    const [code, signal] = await closed;
    const failure = `its process hung or died (${signal ?? code})`;
    if (seed <= last) yield { seed, failure, counts: {}, print: "", cpu: 0, memory: 0 };
  } finally {
    clearTimeout(watchdog);
    child.kill("SIGKILL");
    await closed;
  }
}
