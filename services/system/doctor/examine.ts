import { systemClock } from "../../../infra/clock/system.ts";
import type { Log } from "../../../infra/log/port.ts";
import { listedFacts } from "../../../infra/models/prices.ts";
import { inTime } from "../../doctor/deadline.ts";
import { discreet } from "../../doctor/discretion.ts";
import { type Finding, warning } from "../../doctor/finding.ts";
import { checkHosts } from "../../doctor/hosts.ts";
import { checkModel } from "../../doctor/model.ts";
import { modelsInUse, withoutDefault } from "../../doctor/model-list.ts";
import { checkNode } from "../../doctor/node.ts";
import { checkSandbox } from "../../doctor/sandbox.ts";
import { DefaultModels } from "../../models/defaults.ts";
import { scrubber } from "../../text/secrets.ts";
import { type Base, closeBase } from "../base.ts";
import { systemSandbox } from "../sandbox.ts";
import { secretsIn } from "../secrets.ts";
import { examineBus } from "./bus.ts";
import { examineProject } from "./project.ts";
import { examineLog, examineViews } from "./stores.ts";

/** Which models are meant is then unknown, and the defaults may be ones that the user never chose. */
const UNSETTLED = warning(
  "models",
  "They were not checked, as the settings are broken.",
  "Correct the settings first.",
);

/** Checks a folder and all that it names. It starts no work, records no event, and makes no log in the folder. */
export async function examine(dir: string, isOffline: boolean): Promise<Finding[]> {
  const { project, hasSettings, findings: ofFolder } = await examineProject(dir, systemClock);
  const scrub = scrubber(secretsIn(project));

  const { base, findings: ofBus } = await examineBus(project, scrub, systemClock);
  const [{ log, finding: ofLog }, ofViews] = await Promise.all([examineLog(base), examineViews(base)]);

  try {
    const defaults = await defaultsOf(base);
    const ofHosts = base.cluster ? [checkHosts(base.cluster, project, modelsInUse(project, defaults))] : [];
    const ofModels = hasSettings ? await examineModels(base, defaults, log, isOffline) : [UNSETTLED];
    const ofSandbox = hasSettings ? await checkSandbox(project, systemSandbox) : [];

    const findings = [checkNode(process.versions.node), ofFolder, ofSandbox, ofLog, ofViews, ofBus, ofHosts, ofModels];
    return findings.flat().map((finding) => discreet(finding, scrub));
  } finally {
    // A server that has stopped answering must not hold back the findings.
    await Promise.allSettled([
      inTime(base.clock, "The log", async () => log?.close()),
      inTime(base.clock, "The bus", () => closeBase(base)),
    ]);
  }
}

/** In a cluster, the providers' hosts may be the only ones who know. */
function defaultsOf({ project, bus, clock }: Base): Promise<string[]> {
  return inTime(clock, "A host", () => new DefaultModels(project.settings, bus, false).get()).catch(() => []);
}

async function examineModels(
  base: Base,
  defaults: string[],
  log: Log | undefined,
  isOffline: boolean,
): Promise<Finding[]> {
  const models = modelsInUse(base.project, defaults);
  const parts = { ...base, defaults, log, isOffline, listedFacts };
  const findings = await Promise.all(models.map((model) => checkModel(model, parts)));

  return [...(defaults.length > 0 ? [] : [withoutDefault(models.length > 0)]), ...findings.flat()];
}
