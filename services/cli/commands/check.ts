import { join } from "node:path";
import { Problem } from "../../../commands/problem.ts";
import { messageOf } from "../../../events/failure.ts";
import { textOf } from "../../check/remark.ts";
import type { Report } from "../../check/report.ts";
import { EDITOR_SCHEMAS, writeEditorSchemas } from "../../contracts/editors.ts";
import { makeDataFolder } from "../../project/folder/data-folder.ts";
import { checkFolder } from "../../system/check.ts";
import { counted } from "../../text/figures.ts";
import { exposeDotenv } from "../process.ts";
import { EXIT, print, printJson, say } from "../terminal/output.ts";

const SCHEMAS = ".troupe/schemas";

export async function check({ json, schemas }: { json?: boolean; schemas?: boolean }): Promise<number> {
  try {
    exposeDotenv();
  } catch {
    // Broken settings are among the problems.
  }

  const report = await withBasesChecked(await checkFolder("."));
  const written = schemas ? writeSchemas() : undefined;

  if (json) printJson({ ...report, schemas: written });
  else print([...(written ? editorAdvice(written) : []), ...linesOf(report)].join("\n"));
  return report.problems.length > 0 ? EXIT.wrongCall : EXIT.done;
}

/** A log that cannot be read is for `troupe doctor` to explain, and the folder's report stands without it. */
async function withBasesChecked(report: Report): Promise<Report> {
  if (!report.withBases) return report;

  const { read } = await import("../read-only.ts");
  try {
    const bases = await read((troupe) => troupe.knowledgeBases());
    return report.withBases(bases.map(({ name }) => name));
  } catch (error) {
    if (!(error instanceof Problem)) throw error;

    say(`warning: The agents' knowledge bases were not checked. ${error.message}`);
    return report;
  }
}

function linesOf(report: Report): string[] {
  return [
    ...report.problems.map(textOf),
    ...report.warnings.map((remark) => textOf({ ...remark, message: `warning: ${remark.message}` })),
    ...report.schedules.map(scheduleLine),
    tally(report),
  ];
}

function scheduleLine({ workflow, timezone, next }: Report["schedules"][number]): string {
  if (next === null) return `Workflow "${workflow}" has no time left in its schedule.`;

  // Swedish writes a time as 2026-12-25 09:00:00.
  const time = new Date(next).toLocaleString("sv", { timeZone: timezone });
  return `Workflow "${workflow}" next starts at ${time} ${timezone}, if \`troupe host\` is running.`;
}

function tally({ problems, checked }: Report): string {
  const verdict = problems.length > 0 ? counted(problems.length, "problem") : "no problems";
  if (!checked) return `Found ${verdict}. No definition could be checked.`;

  const counts = Object.entries(checked).map(([nouns, count]) => counted(count, nouns.slice(0, -1)));
  return `Checked the settings, ${counts.join(", ")}: ${verdict}.`;
}

/** Returns the globs that each schema is for, by its path. */
function writeSchemas(): Record<string, string[]> {
  try {
    writeEditorSchemas(join(makeDataFolder("."), "schemas"));
  } catch (error) {
    throw new Problem("storage", `The schemas cannot be written to ${SCHEMAS}/: ${messageOf(error)}.`);
  }

  return Object.fromEntries(Object.entries(EDITOR_SCHEMAS).map(([name, { globs }]) => [`./${SCHEMAS}/${name}`, globs]));
}

function editorAdvice(written: Record<string, string[]>): string[] {
  return [
    `Wrote the schemas to ${SCHEMAS}/. For VS Code with its YAML extension, add to .vscode/settings.json:\n`,
    '  "yaml.schemas": {',
    Object.entries(written)
      .map(([path, globs]) => `    "${path}": ${JSON.stringify(globs)}`)
      .join(",\n"),
    "  }\n",
    "Or, for any editor with the YAML language server, begin each file with its line:\n",
    `  troupe.yaml    # yaml-language-server: $schema=${SCHEMAS}/troupe.json`,
    `  agents/        # yaml-language-server: $schema=../${SCHEMAS}/agent.json`,
    `  workflows/     # yaml-language-server: $schema=../${SCHEMAS}/workflow.json\n`,
  ];
}
