import { nextAfter } from "../../actors/schedule/cron.ts";
import type { Problem } from "../../commands/problem.ts";
import { linesOf } from "../project/flaws.ts";
import { misnamedFolders, type Unread, unreadFiles } from "../project/folder/unread.ts";
import type { Project } from "../project/project.ts";
import { SERVER_VARIABLES } from "../project/settings/settings.ts";
import { variableDoubts } from "../project/settings/variables.ts";
import { absentBases, namesBases } from "./bases.ts";
import { absentTools, brokenSettings, unknownModels } from "./names.ts";
import { withoutSettings } from "./no-project.ts";
import { inOrder, type Remark, remarkFrom } from "./remark.ts";

export interface Report {
  problems: Remark[];
  /** They do not fail the check. */
  warnings: Remark[];
  /** `next` is in ISO 8601, and null if the last time has passed. */
  schedules: { workflow: string; cron: string; timezone: string; next: string | null }[];
  /** Null if no definition could be read. Built-in tools and prompts are not counted, and projections only if there are any. */
  checked: { agents: number; workflows: number; prompts: number; tools: number; projections?: number } | null;
  /** Gives the report again, knowing which knowledge bases exist. Only if agents name any, and no server holds them. */
  withBases?(existing: string[]): Report;
}

export function reportOn(project: Project, toolsetFlaws: string[], now: number): Report {
  const { dir, settings, warnings: flaws } = project;
  if (!settings.isProject) return { problems: [withoutSettings(dir)], warnings: [], schedules: [], checked: null };

  const placed = (texts: string[]): Remark[] => texts.map((text) => remarkFrom(text, dir));

  const report = {
    problems: inOrder([
      ...placed([...flaws, ...toolsetFlaws, ...brokenSettings(dir), ...unknownModels(project)]),
      ...unreadFiles(dir).map(atTop),
    ]),
    warnings: inOrder([
      ...placed([...absentTools(project), ...variableDoubts(dir, settings)]),
      ...misnamedFolders(dir).map(atTop),
    ]),
    schedules: schedulesOf(project, now),
    checked: countsOf(project),
  };

  const isEmbedded = SERVER_VARIABLES.every((name) => !settings.env[name]);
  if (!isEmbedded || !namesBases(project.written.agents)) return report;

  return { ...report, withBases: (existing) => withBases(report, project, existing) };
}

function withBases(report: Report, { written, dir }: Project, existing: string[]): Report {
  const { misspelt, unmade } = absentBases(written.agents, existing);
  const joined = (remarks: Remark[], texts: string[]): Remark[] =>
    inOrder([...remarks, ...texts.map((text) => remarkFrom(text, dir))]);

  return { ...report, problems: joined(report.problems, misspelt), warnings: joined(report.warnings, unmade) };
}

/** Definitions are judged against the settings, so without those only the files' names can be checked. */
export function reportOnFailure(dir: string, problem: Problem): Report {
  const flaws = [...linesOf(problem), ...brokenSettings(dir)].map((text) => remarkFrom(text, dir));
  return { problems: inOrder([...flaws, ...unreadFiles(dir).map(atTop)]), warnings: [], schedules: [], checked: null };
}

function atTop({ file, message }: Unread): Remark {
  return { file, line: 1, message };
}

function schedulesOf({ workflows }: Project, now: number): Report["schedules"] {
  return workflows.all.flatMap(({ name: workflow, schedule }) => {
    if (!schedule) return [];

    const { cron, timezone } = schedule;
    const next = nextAfter(schedule, now);
    return { workflow, cron, timezone, next: next === undefined ? null : new Date(next).toISOString() };
  });
}

function countsOf({ written, prompts, tools, projections }: Project): Report["checked"] {
  return {
    agents: written.agents.length,
    workflows: written.workflows.length,
    prompts: prompts.names.filter((name) => prompts.placeOf(name).path).length,
    tools: tools.all.filter(({ name }) => tools.originOf(name)?.startsWith("plugins/")).length,
    ...(projections.all.length > 0 && { projections: projections.all.length }),
  };
}
