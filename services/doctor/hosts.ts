import { providerSubject } from "../../commands/provider.ts";
import { toolSubject } from "../../commands/tool.ts";
import { splitModel } from "../../events/model.ts";
import type { Cluster } from "../../infra/cluster/port.ts";
import { usersActors } from "../dispatch/catalogue.ts";
import { lettersTo } from "../kernel/host.ts";
import type { Project } from "../project/project.ts";
import { hostedBy, hostFor } from "../runs/hosts.ts";
import { counted } from "../text/figures.ts";
import { type Finding, ok, warning } from "./finding.ts";

/** Only a warning, since work that nobody hosts waits and is not lost. */
export function checkHosts(cluster: Cluster, project: Project, models: string[]): Finding {
  const hosts = cluster.members().filter(({ isDraining }) => !isDraining);
  if (hosts.length === 0) return warning("hosts", "No host is running, so runs wait.", "Start one: troupe host");

  const running = `${counted(hosts.length, "host")} (${hosts.map(({ name }) => name).join(", ")})`;
  const subjects = hosts.flatMap(({ serves }) => serves);
  const missing = unhosted(subjects, project, models);
  if (missing.length === 0) return ok("hosts", `${running}. Every share is hosted.`);

  const where = missing.some((share) => share.startsWith("provider")) ? ", where the keys are" : "";
  return warning(
    "hosts",
    `${running}. Nobody hosts ${missing.join(", ")}, so that work waits.`,
    `Start one${where}: troupe host --actors ${missing.join(",")}`,
  );
}

/** In the words of `troupe host --actors`. */
function unhosted(subjects: string[], project: Project, models: string[]): string[] {
  const hosted = hostedBy(subjects);
  const lacking = (shares: string[]): string[] => [...new Set(shares)].filter((share) => !hosted.includes(share));

  const kinds = lacking([
    "agent",
    "workflow",
    "orchestrator",
    "knowledge",
    "crawler",
    ...usersActors(project).map(({ kind }) => kind),
  ]);
  const providers = lacking(models.map((model) => providerSubject(splitModel(model).provider)));
  const allTools = new Set(project.runnable.map(({ name }) => hostFor(toolSubject(name))));
  const tools = lacking([...allTools]);

  return [
    ...kinds,
    ...(models.length > 0 || subjects.includes(lettersTo("provider")) ? providers : ["provider"]),
    ...(tools.length > 0 && tools.length === allTools.size ? ["tools"] : tools),
  ];
}
