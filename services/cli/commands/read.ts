// The commands that only look.
import { pathOf } from "../../../events/address.ts";
import type { Envelope } from "../../../events/envelope.ts";
import type { RunSummary } from "../../runs/summary.ts";
import type { Troupe } from "../../system/troupe.ts";
import { treeLines } from "../progress/lines.ts";
import { Tree } from "../progress/tree.ts";
import { read } from "../read-only.ts";
import { painterFor } from "../terminal/colour.ts";
import { costText, localTime } from "../terminal/figures.ts";
import { clip, EXIT, isStillRead, print, printJson, say } from "../terminal/output.ts";
import { advice, findingLines, headline, resultText } from "../terminal/summary.ts";
import { printTable, width } from "../terminal/table.ts";

const RUNS_LISTED = 20;
const COLUMNS = ["ID", "STATUS", "STARTED", "COST", "WHAT"];
const CHILDREN_SHOWN = 200;

interface Options {
  json?: boolean;
}

export async function runs({ json, limit }: Options & { limit?: number }): Promise<number> {
  const most = limit ?? (json ? undefined : RUNS_LISTED);
  const found = await read((troupe) => troupe.runs({ limit: most && most + 1 }));
  const listed = found.slice(0, most);

  if (json) printJson(listed);
  else printTable(COLUMNS, listed.map(rowOf), 'There are no runs yet. Start one with: troupe run "GOAL"');

  if (!json && found.length > listed.length) say("There are older runs. --limit lists more.");
  return EXIT.done;
}

export function show(id: string, { json }: Options): Promise<number> {
  return read(async (troupe) => {
    const run = await troupe.find(id);
    const summary = await run.summary();

    if (json) {
      printJson({ ...summary, agentRuns: await run.agentRuns() });
      return EXIT.done;
    }

    const tree = new Tree();
    for await (const event of run.events({ until: "now" })) tree.add(event);

    const layout = { paint: painterFor(process.stdout), width: width(), mostChildren: CHILDREN_SHOWN };
    if (tree.root) process.stdout.write(`${treeLines(tree.root, layout).join("\n")}\n\n`);

    const warnings = summary.warnings.map((line) => `warning: ${line}`);
    print([headline(summary), ...warnings, ...findingLines(summary), ...advice(summary)].join("\n"));

    const result = resultText(summary);
    if (result !== undefined) print(`\n${result}`);
    return EXIT.done;
  });
}

export function events(id: string | undefined, { json, follow }: Options & { follow?: boolean }): Promise<number> {
  const work = async (troupe: Troupe): Promise<number> => {
    const source = id === undefined ? troupe : await troupe.find(id);
    let n = 0;

    for await (const event of source.events({ until: follow ? "end" : "now" })) {
      n++;
      if (json) printJson({ n, ...event });
      else print(eventLine(n, event, id === undefined));

      if (!(await isStillRead())) break;
    }
    return EXIT.done;
  };

  return read(work, { awaitsRuns: follow && id === undefined });
}

function eventLine(n: number, { at, stream, type, data }: Envelope, isWholeLog: boolean): string {
  const { definition: _, ...shown } = data;
  const place = isWholeLog ? stream : pathOf(stream).slice(1);
  const head = `${String(n).padStart(4)}  ${localTime(at).slice(11)}  ${type.padEnd(26)}  ${place && `${place}  `}`;

  return head + clip(JSON.stringify(shown), Math.max(20, width() - head.length));
}

function rowOf({ id, status, startedAt, usage, kind, name, task }: RunSummary): string[] {
  const what = kind === "orchestrator" ? (task ?? "") : [name, task].filter(Boolean).join(": ");
  return [id, status, localTime(startedAt).slice(0, 16), costText(usage.cost), what];
}
