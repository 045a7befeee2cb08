// The commands that only look.
import { Problem } from "../../../commands/problem.ts";
import { pathOf } from "../../../events/address.ts";
import type { Envelope } from "../../../events/envelope.ts";
import { Tree } from "../../progress/tree.ts";
import { Digest } from "../../runs/digest.ts";
import type { Troupe } from "../../system/troupe.ts";
import { clip } from "../../text/clip.ts";
import { localTime } from "../../text/figures.ts";
import { treeLines } from "../progress/lines.ts";
import { read } from "../read-only.ts";
import { painterFor } from "../terminal/colour.ts";
import { digestLines } from "../terminal/digest.ts";
import { EXIT, isStillRead, print, printJson } from "../terminal/output.ts";
import { advice, findingLines, headline, hostLines, resultText } from "../terminal/summary.ts";
import { width } from "../terminal/table.ts";

const CHILDREN_SHOWN = 200;

interface Options {
  json?: boolean;
}

export function show(id: string | undefined, { json }: Options): Promise<number> {
  return read(async (troupe) => {
    const run = await troupe.find(id ?? (await newestRun(troupe)));
    const summary = await run.summary();
    const [tree, digest] = [new Tree(), new Digest()];

    for await (const event of run.events({ until: "now" })) {
      digest.add(event);
      if (!json) tree.add(event);
    }

    if (json) {
      printJson({ ...summary, checks: digest.checks, files: digest.files, agentRuns: await run.agentRuns() });
      return EXIT.done;
    }

    const layout = { paint: painterFor(process.stdout), width: width(), mostChildren: CHILDREN_SHOWN };
    if (tree.root) process.stdout.write(`${treeLines(tree.root, layout).join("\n")}\n\n`);

    const warnings = summary.warnings.map((line) => `warning: ${line}`);
    const facts = [...hostLines(summary), ...digestLines(digest), ...warnings, ...findingLines(summary)];
    print([headline(summary), ...facts, ...advice(summary)].join("\n"));

    const result = resultText(summary);
    if (result !== undefined) print(`\n${result}`);
    return EXIT.done;
  });
}

async function newestRun(troupe: Troupe): Promise<string> {
  const [newest] = await troupe.runs({ limit: 1 });
  if (newest) return newest.id;

  throw new Problem("not_found", 'There is no run yet. Start one with: troupe run "GOAL"');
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
