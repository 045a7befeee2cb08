// The commands that only look at knowledge bases.
import type { SearchResult } from "../../../commands/knowledge.ts";
import { localTime } from "../../text/figures.ts";
import { read } from "../read-only.ts";
import { EXIT, isStillRead, print, printJson, say, shellWord } from "../terminal/output.ts";
import { printTable } from "../terminal/table.ts";

interface Options {
  json?: boolean;
}

interface SearchOptions extends Options {
  limit?: number;
  prefix?: string;
  label?: Record<string, string>;
}

export async function list({ json }: Options): Promise<number> {
  const bases = await read((troupe) => troupe.knowledgeBases());
  const rows = bases.map(({ name, isSettled }) => [name, isSettled ? "settled" : "ingesting, or interrupted"]);

  if (json) printJson(bases);
  else printTable(["NAME", "STATE"], rows, "There is no knowledge base yet. Make one with: troupe kb add NAME PATH");
  return EXIT.done;
}

export function status(name: string, { json }: Options): Promise<number> {
  return read(async (troupe) => {
    const base = troupe.knowledge(name);
    const documents = await base.status();
    const rows = documents.map(({ status, passages, source, reason }) => [
      status,
      String(passages),
      reason ? `${source}: ${reason}` : source,
    ]);

    if (json) printJson(documents);
    else printTable(["STATUS", "PASSAGES", "SOURCE"], rows, `${name} has no documents.`);

    if ((await troupe.knowledgeBases()).some((each) => each.name === base.name && !each.isSettled)) {
      say(`An ingest is under way, or was interrupted. See it through with: troupe kb sync ${shellWord(name)}`);
    }
    return EXIT.done;
  });
}

export function search(
  name: string,
  words: string[],
  { json, label: labels, ...scope }: SearchOptions,
): Promise<number> {
  const onWarning = (warning: string): void => say(`warning: ${warning}`);

  return read(async (troupe) => {
    const results: SearchResult[] = [];

    for await (const result of troupe.knowledge(name).search(words.join(" "), { ...scope, labels, onWarning })) {
      results.push(result);
      if (!json) print(passageText(result));
      if (!(await isStillRead())) break;
    }

    if (json) printJson(results);
    else if (results.length === 0) say("Nothing was found.");
    return EXIT.done;
  });
}

export async function usedBy(name: string, source: string, { json }: Options): Promise<number> {
  const uses = await read((troupe) => troupe.knowledge(name).usedBy(source));
  const rows = uses.map(({ root, run, at }) => [root, localTime(at).slice(0, 16), run]);

  if (json) printJson(uses);
  else printTable(["RUN", "READ", "BY"], rows, "No run has read it.");
  return EXIT.done;
}

function passageText({ citation, heading, text }: SearchResult): string {
  const title = heading && !citation.endsWith(heading) ? `${citation}  ${heading}` : citation;
  return `${title}\n${text.replace(/^(?=.)/gm, "    ")}\n`;
}
