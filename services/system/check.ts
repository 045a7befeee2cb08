import { realpathSync } from "node:fs";
import { Problem } from "../../commands/problem.ts";
import type { Clock } from "../../infra/clock/port.ts";
import { systemClock } from "../../infra/clock/system.ts";
import { type Report, reportOn, reportOnFailure } from "../check/report.ts";
import { inTime } from "../doctor/deadline.ts";
import { leavingNoTrace } from "./doctor/traces.ts";
import { loadProject } from "./project.ts";
import { toolsetFlaws } from "./toolsets/check.ts";

/** Loads a folder as a run would. It opens no log, and reaches no server or model. */
export async function checkFolder(dir: string, clock: Clock = systemClock): Promise<Report> {
  try {
    const project = await leavingNoTrace(dir, () => inTime(clock, "A plugin", () => loadProject({ dir })));
    return reportOn(project, await toolsetFlaws(project, clock), clock.now());
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return reportOnFailure(realpathSync(dir), error);
  }
}
