// The commands that carry a run out of a log, and into one.
import { createReadStream, statSync } from "node:fs";
import { Problem } from "../../../commands/problem.ts";
import { linesIn } from "../../history/lines.ts";
import { openTroupe } from "../../system/troupe.ts";
import { userName } from "../process.ts";
import { read } from "../read-only.ts";
import { EXIT, isStillRead, print, printJson, printJsonText, say, shellWord } from "../terminal/output.ts";

export async function exportRun(id: string, options: { redact?: boolean; hide?: string[] }): Promise<number> {
  const recording = await read((troupe) => troupe.recording(id));

  for (const line of recording.export(options)) {
    printJsonText(line);
    if (!(await isStillRead())) break;
  }
  return EXIT.done;
}

/** The file is read first, so that a wrong one leaves no trace. */
export async function importRun(file: string, { id, json }: { id?: string; json?: boolean }): Promise<number> {
  if (file !== "-" && !statSync(file, { throwIfNoEntry: false })?.isFile()) {
    throw new Problem("not_found", `There is no file "${file}".`);
  }

  const name = file === "-" ? "standard input" : file;
  const lines = linesIn(file === "-" ? process.stdin : createReadStream(file), name);
  const recording = await read((troupe) => troupe.readRecording(lines, name));
  const troupe = await openTroupe({ drives: "none", skipsDefinitions: true, sender: userName() });

  try {
    const summary = await (await troupe.import(recording, { id })).summary();
    if (json) printJson(summary);
    else print(`Imported ${summary.id}.`);

    if (!summary.endedAt)
      say(`It is unfinished. If it is not going on elsewhere: troupe resume ${shellWord(summary.id)}`);
    return EXIT.done;
  } finally {
    await troupe.close();
  }
}
