import { createReadStream, existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isProblem, Problem } from "../../../commands/problem.ts";
import { formatDuration } from "../../../events/duration.ts";
import { linesIn } from "../../history/lines.ts";
import type { Outline } from "../../history/outline.ts";
import { at } from "../../project/flaws.ts";
import { readSource } from "../../project/folder/source.ts";
import type { Project } from "../../project/project.ts";
import { locatedYaml } from "../../project/yaml.ts";
import type { Divergence } from "../../regression/check.ts";
import { Expectations, unmet } from "../../regression/expectations.ts";
import type { Recording } from "../../regression/recording.ts";
import { isolatedServices } from "../../system/isolated.ts";
import { rehearse } from "../../system/rehearsal.ts";
import { Troupe } from "../../system/troupe.ts";
import { clip } from "../../text/clip.ts";
import { costText } from "../../text/figures.ts";
import { printable } from "../../text/terminal.ts";
import { exposeDotenv } from "../process.ts";
import { divergenceLines, uncheckedNote } from "../terminal/changes.ts";
import { painterFor } from "../terminal/colour.ts";
import { EXIT, print, printJson, printPainted, say } from "../terminal/output.ts";
import { table } from "../terminal/table.ts";
import { unreadDefinitions } from "../whereabouts.ts";

interface Options {
  json?: boolean;
  live?: boolean;
  model?: string[];
  maxCost?: number;
}

interface Case {
  file: string;
  recording: Recording;
  expected: Expectations;
}

interface Result extends Pick<Outline, "tokens" | "cost" | "milliseconds"> {
  file: string;
  /** Null unless one was named for a live run. */
  model: string | null;
  passed: boolean;
  divergence: Divergence | null;
  failures: string[];
  notes: string[];
}

export async function test(paths: string[], options: Options): Promise<number> {
  const { json, live, model: models = [undefined], maxCost } = options;
  if (!live && (options.model || maxCost !== undefined)) {
    throw new Problem("invalid", "--model and --max-cost are for --live. Without it, no model is called.");
  }

  const files = [...new Set(paths.flatMap(exportsAt))];
  exposeDotenv();

  const services = await isolatedServices({});
  const troupe = new Troupe(services, "troupe test");
  const { tools } = services.project;
  for (const warning of [...unreadDefinitions(), ...troupe.warnings]) say(`warning: ${warning}`);

  try {
    // A live run costs money, so every file is read before the first.
    if (live) for (const file of files) await caseIn(file, troupe, tools);

    const results: Result[] = [];
    for (const file of files) {
      const each = await caseIn(file, troupe, tools);

      for (const model of models) {
        const result = await (live ? rerun(each, { model, maxCost }) : check(each));
        if (!json) printPainted(resultLines(result));
        results.push(result);
      }
    }

    if (json) printJson(results);
    else print(`\n${live ? tableOf(results) : `${passesIn(results)} passed.`}`);
    return results.every(({ passed }) => passed) ? EXIT.done : EXIT.failed;
  } finally {
    await troupe.close();
  }
}

function exportsAt(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new Problem("not_found", `There is no file or folder "${path}".`);
  if (!stats.isDirectory()) return [path];

  const files = exportsUnder(path);
  if (files.length > 0) return files;
  throw new Problem("not_found", `${path} holds no .jsonl file. Make one with: troupe export RUN > NAME.jsonl`);
}

function exportsUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith(".") && name !== "node_modules")
    .sort((a, b) => a.name.localeCompare(b.name, "en"))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      return entry.isDirectory() ? exportsUnder(path) : /\.jsonl$/i.test(path) ? path : [];
    });
}

async function caseIn(file: string, troupe: Troupe, tools: Project["tools"]): Promise<Case> {
  const recording = await troupe.readRecording(linesIn(createReadStream(file), file), file);
  const beside = ["yaml", "yml"].map((ending) => `${file.replace(/\.jsonl$/i, "")}.expect.${ending}`).find(existsSync);

  if (!beside) return { file, recording, expected: {} };

  const { fields: expected, blame } = locatedYaml(readSource(".", beside), Expectations);
  const flaws = Object.keys(expected.tools ?? {}).flatMap((tool) => at(["tools", tool], tools.obstacleTo(tool)));
  if (flaws.length > 0) throw blame(flaws);

  return { file, recording, expected };
}

async function check({ file, recording, expected }: Case): Promise<Result> {
  const { divergence, unchecked } = await recording.check();
  if (divergence) return { ...blank(file), divergence };

  return judged(
    { ...blank(file), notes: unchecked > 0 ? [uncheckedNote(unchecked)] : [] },
    expected,
    recording.outline(),
  );
}

async function rerun(
  { file, recording, expected }: Case,
  wishes: { model?: string; maxCost?: number },
): Promise<Result> {
  const result = { ...blank(file), model: wishes.model ?? null };

  try {
    const { outline, unrecorded, summary } = await rehearse(recording.history, wishes);
    const lacks = ({ tool, input }: (typeof unrecorded)[number]): string =>
      clip(`The recording has no result for ${tool} ${JSON.stringify(input)}`, 300);

    // A new call that would change something is a fault, unless the assertions have their own say about its tool.
    const faults = unrecorded.filter(
      ({ tool, isReadOnly }) => !isReadOnly && !Object.hasOwn(expected.tools ?? {}, tool),
    );
    const notes = [
      ...unrecorded.filter((call) => !faults.includes(call)).map(lacks),
      ...summary.waiting.map(({ kind }) => `It stopped at a wait of kind ${kind}, which the recording cannot answer.`),
    ];

    const failures = faults.map(lacks);
    return judged({ ...result, failures, notes }, { status: recording.outline().status, ...expected }, outline);
  } catch (error) {
    // What stops one model should not hide what the others have been paid for.
    if (!isProblem(error, "invalid", "unavailable", "refused")) throw error;
    return { ...result, failures: [error.message] };
  }
}

function blank(file: string): Result {
  const figures = { tokens: { input: 0, output: 0 }, cost: 0, milliseconds: 0 };
  return { file, model: null, passed: false, divergence: null, failures: [], notes: [], ...figures };
}

function judged(result: Result, expected: Expectations, outline: Outline): Result {
  const { tokens, cost, milliseconds } = outline;
  const failures = [...result.failures, ...unmet(expected, outline)];

  return { ...result, passed: failures.length === 0, failures, tokens, cost, milliseconds };
}

function resultLines({ file, model, passed, divergence, failures, notes }: Result): string[] {
  const paint = painterFor(process.stdout);
  const details = [
    ...(divergence ? divergenceLines(divergence, paint) : []),
    ...[...failures, ...notes].map(printable),
  ];

  return [
    `${passed ? paint("green", "pass") : paint("red", "FAIL")}  ${printable(model ? `${file}  ${model}` : file)}`,
    ...details.map((line) => line.replace(/^/gm, "      ")),
  ];
}

function tableOf(results: Result[]): string {
  const rows = [...new Set(results.map(({ model }) => model))].map((model) => {
    const own = results.filter((result) => result.model === model);
    const sum = (pick: (result: Result) => number): number => own.reduce((total, result) => total + pick(result), 0);

    return [
      model ?? "(as configured)",
      passesIn(own),
      String(sum(({ tokens }) => tokens.input + tokens.output)),
      costText(own.some(({ cost }) => cost === null) ? null : sum(({ cost }) => cost ?? 0)),
      formatDuration(sum(({ milliseconds }) => milliseconds)),
    ];
  });
  return table([["MODEL", "PASSED", "TOKENS", "COST", "TIME"], ...rows]);
}

function passesIn(results: Result[]): string {
  return `${results.filter(({ passed }) => passed).length} of ${results.length}`;
}
