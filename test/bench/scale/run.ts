// Prints how Troupe's costs grow. docs/performance.md gives the method.
import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { interleaved, isWanted, median, print, REPEATS, rounded, seconds } from "../figures.ts";
import { bytesIn, newFolder } from "../folder.mjs";
import { startModel } from "../race/model.ts";

const [AGENTS, WAITING] = [10_000, 100_000];
const SIZES = { chain: 1000, fan: 1000, conversation: 500 };

type Figures = Record<string, number>;

const pathTo = (name: string) => fileURLToPath(new URL(name, import.meta.url));
const node = (...args: unknown[]) => promisify(execFile)(process.execPath, args.map(String));
const job = async (...args: unknown[]): Promise<Figures> =>
  JSON.parse((await node(pathTo("jobs.mjs"), ...args)).stdout);

const each = (results: Record<string, Figures[]>, figure: string) =>
  Object.fromEntries(Object.entries(results).map(([name, all]) => [name, all.map((one) => one[figure])]));

async function inFolder<Result>(work: (dir: string) => Promise<Result>) {
  const dir = newFolder();
  return work(dir).finally(() => rmSync(dir, { recursive: true, force: true }));
}

/** The model says nothing until it has as many requests as the provider lets through. */
async function flight() {
  const asking =
    (concurrency: number, ...flags: string[]) =>
    async (): Promise<Figures> => {
      const modelUrl = await startModel({ awaits: concurrency });
      const fly = (dir: string) => node(...flags, pathTo("jobs.mjs"), "flight", dir, AGENTS, modelUrl, concurrency);

      return JSON.parse((await inFolder(fly)).stdout);
    };

  // Node collects late where memory is plentiful, so it is measured with a bounded heap too.
  const results = await interleaved({
    "64 requests open": asking(64),
    "64, in a 512 MiB heap": asking(64, "--max-old-space-size=512"),
    "every request open": asking(AGENTS),
  });
  print(`flight: peak MiB of ${rounded(AGENTS, 0)} agents`, 0, each(results, "mebibytes"));
}

async function waiting(empty: string, full: string) {
  await job("park", empty, 0);
  await job("park", full, WAITING);

  const results = await interleaved({
    "no runs": () => job("host", empty),
    [`${rounded(WAITING, 0)} runs`]: () => job("host", full),
  });

  print("waiting: ms from launch to a first run's wait", 0, each(results, "startUp"));
  print("waiting: peak MiB", 0, each(results, "mebibytes"));
  print("waiting: ms of CPU in an idle second", 1, each(results, "idle"));
}

async function tenfold(shape: string, small: number) {
  const sized = (steps: number) => () =>
    inFolder(async (dir) => ({ ...(await job("size", dir, steps, shape)), megabytes: bytesIn(`${dir}/timed`) / 1e6 }));
  const results = await interleaved({ [small]: sized(small), [10 * small]: sized(10 * small) });

  for (const [figure, digits] of Object.entries({ milliseconds: 0, megabytes: 1 })) {
    const [before, after] = Object.values(each(results, figure)).map(median);
    print(`tenfold: a ${shape}'s ${figure}, ${rounded(after / before, 1)} times`, digits, each(results, figure));
  }
}

async function help() {
  const timed =
    (...args: string[]) =>
    async () =>
      1000 * (await seconds(() => node(...args)));
  const commands = { "node alone": timed("-e", "0"), "troupe --help": timed(pathTo("../../../dist/cli.js"), "--help") };
  print("help: ms", 0, await interleaved(commands));
}

console.log(`Medians of ${REPEATS}, with their range. Every model is scripted.`);

if (isWanted("flight")) await flight();
if (isWanted("waiting")) await inFolder((empty) => inFolder((full) => waiting(empty, full)));
if (isWanted("tenfold")) for (const [shape, small] of Object.entries(SIZES)) await tenfold(shape, small);
if (isWanted("help")) await help();
