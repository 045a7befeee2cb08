// Loads as much of a folder as can be loaded.
import { realpathSync } from "node:fs";
import { parse as parseDotenv } from "dotenv";
import { messageOf } from "../../../events/failure.ts";
import type { Clock } from "../../../infra/clock/port.ts";
import { inTime } from "../../doctor/deadline.ts";
import { type Finding, problem } from "../../doctor/finding.ts";
import { checkDefinitions, checkDotenv, checkSettings } from "../../doctor/folder.ts";
import { readSource } from "../../project/folder/source.ts";
import { Project } from "../../project/project.ts";
import { DEFAULT_LIMITS, type Settings } from "../../project/settings/settings.ts";
import { loadProject } from "../project.ts";
import { leavingNoTrace } from "./traces.ts";

export interface ExaminedProject {
  project: Project;
  hasSettings: boolean;
  findings: Finding[];
}

export async function examineProject(dir: string, clock: Clock): Promise<ExaminedProject> {
  let bare: Project;
  try {
    bare = await loadProject({ dir, skipsDefinitions: true });
  } catch (error) {
    const findings = [problem("settings", messageOf(error), "Correct the file. No other command works until then.")];
    return { project: new Project(realpathSync(dir), variablesAlone(dir)), hasSettings: false, findings };
  }

  const findings = [checkSettings(bare), ...checkDotenv(bare)];
  try {
    const project = await leavingNoTrace(dir, () => inTime(clock, "A plugin", () => loadProject({ dir })));
    return { project, hasSettings: true, findings: [...findings, ...checkDefinitions(project)] };
  } catch (error) {
    const fix = "Check that the folder's files can be read, and that no plugin waits for anything as it loads.";
    return { project: bare, hasSettings: true, findings: [...findings, problem("definitions", messageOf(error), fix)] };
  }
}

/** The servers are named by variables, so a broken troupe.yaml need not keep them from being checked. */
function variablesAlone(dir: string): Settings {
  const dotenv = readableDotenv(dir);

  return {
    isProject: true,
    skipsDotenv: false,
    models: [],
    modelSettings: {},
    providers: {},
    embedding: undefined,
    similarity: 0,
    memory: true,
    cache: undefined,
    toolsets: new Map(),
    packages: [],
    sandbox: undefined,
    allow: [],
    debate: "auto",
    roles: {},
    webhook: undefined,
    limits: DEFAULT_LIMITS,
    env: { ...dotenv, ...Object.fromEntries(Object.entries(process.env).filter(([, value]) => value)) },
    dotenv,
  };
}

function readableDotenv(dir: string): Record<string, string> {
  try {
    return parseDotenv(readSource(dir, ".env").text);
  } catch {
    // Either there is none, or it is the file that the settings' finding names.
    return {};
  }
}
