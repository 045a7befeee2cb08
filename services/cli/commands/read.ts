// The commands that only look.
import { pathOf } from "../../../events/address.ts";
import type { Envelope } from "../../../events/envelope.ts";
import { Tree } from "../../progress/tree.ts";
import type { Troupe } from "../../system/troupe.ts";
import { clip } from "../../text/clip.ts";
import { localTime } from "../../text/figures.ts";
import { treeLines } from "../progress/lines.ts";
import { read } from "../read-only.ts";
import { painterFor } from "../terminal/colour.ts";
import { EXIT, isStillRead, print, printJson } from "../terminal/output.ts";
import { advice, findingLines, headline, resultText } from "../terminal/summary.ts";
import { width } from "../terminal/table.ts";

const CHILDREN_SHOWN = 200;

interface Options {
  json?: boolean;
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
