// The process that runs seeds. It writes a line of JSON for each, and with --trace its commits to stderr.
import { hash } from "node:crypto";
import type { Logged } from "../../events/commit.ts";
import { type Result, rangeOf } from "./result.ts";
import { simulate } from "./simulate.ts";
import { World } from "./world.ts";

const [folder = "", range = "", flag] = process.argv.slice(2);
const [first, last] = rangeOf(range);
const isTracing = flag === "--trace";
let world: World;

// Most errors here are simulated, and nobody reads their stacks.
if (!isTracing) Error.stackTraceLimit = 0;
process.on("unhandledRejection", (error) => world.breaches.push(error));

for (let seed = first; seed <= last; seed++) {
  const begun = process.cpuUsage();
  world = new World(seed);

  const failure = await simulate(world, folder).then(() => undefined, describe);
  const lines = world.journal.commits.map(lineOf).join("\n");
  if (isTracing) console.error(`${JSON.stringify(world.weather)}\n${lines}`);
  countCommits(world);

  const { user, system } = process.cpuUsage(begun);
  const costs = { cpu: (user + system) / 1000, memory: process.memoryUsage.rss() };
  const result: Result = { seed, failure, counts: world.counts, print: hash("sha1", lines), ...costs };
  await new Promise((resolve) => process.stdout.write(`${JSON.stringify(result)}\n`, resolve));
}

function describe(error: unknown) {
  return isTracing && error instanceof Error ? error.stack : String(error);
}

function lineOf({ id, at, stream, version, owner = "nobody", state, events, changes }: Logged) {
  const what = [...events.map(({ type }) => type), ...changes.map(([move, key]) => `${move}(${key})`)].join(" ");
  return `${new Date(at).toISOString().slice(11, 23)} ${id} ${stream}@${version} ${JSON.stringify(state)} of ${owner}: ${what}`;
}

/** A takeover is a commit that finds a call running, and makes it lost or unknown under another owner. */
function countCommits(world: World) {
  const owners = new Map<string, string | undefined>();

  for (const { stream, kind, owner, changes, events } of world.journal.commits) {
    const isLost = changes.some(([move]) => move === "lose") || events.some(({ type }) => type === "outcome.unknown");
    if (isLost && owner !== owners.get(stream)) world.count("takeovers");

    owners.set(stream, owner);
    world.count(`kind ${kind}`);
  }

  world.count("commits", world.journal.commits.length);
  world.count("unknown outcomes", world.journal.events("outcome.unknown").length);
  world.count("budgets reached", world.journal.events("budget.reached").length);
  world.count("erasures", world.journal.erased.size);
  world.count("cancels", world.cancelled.size);
  world.count("tool calls", world.executions.length);
}
