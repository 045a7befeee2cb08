// What a run in a cluster waits for when no host can do its next piece of work.
import { z } from "zod";
import { INSTALL_TOOL, PLUGIN_TOOLS } from "../../commands/generator.ts";
import { SEARCH_TOOL } from "../../commands/knowledge.ts";
import { ADD_TOOL, RECALL_TOOL } from "../../commands/memory.ts";
import { toolSubject } from "../../commands/tool.ts";
import { UNTIL_TOOL } from "../../commands/until.ts";
import { idOf } from "../../events/address.ts";
import type { Bus } from "../../infra/bus/port.ts";
import type { Cluster } from "../../infra/cluster/port.ts";
import { lettersTo } from "../kernel/host.ts";
import type { ActorRow } from "../projections/actors.ts";
import type { Wait } from "./waits.ts";

const HOSTED_WITH: Record<string, string> = {
  budget: "agent",
  conversation: "agent",
  diagnosis: "agent",
  schedule: "workflow",
  document: "knowledge",
  memory: "knowledge",
  files: "tools",
  [PLUGIN_TOOLS]: "tools",
  [toolSubject(INSTALL_TOOL)]: "tools",
  ...Object.fromEntries([SEARCH_TOOL, RECALL_TOOL, ADD_TOOL].map((tool) => [toolSubject(tool), "knowledge"])),
  [toolSubject(UNTIL_TOOL)]: "tool:shell",
};

/** What to give `troupe host --actors` so that a subject is served. */
export function hostFor(subject: string): string {
  const part = subject.replace(lettersTo(""), "").replace(/^(files|crawler|knowledge):.*/, "$1");
  return HOSTED_WITH[part] ?? part;
}

export function hostWaitsOf({ id, kind, needs }: ActorRow, bus: Bus): Wait[] {
  const subjects = bus.isServed(lettersTo(kind)) ? (needs ?? []) : [lettersTo(kind)];
  return subjects.filter((subject) => !bus.isServed(subject)).map((subject) => hostWait(id, hostFor(subject)));
}

export function hostWait(stream: string, actors: string): Wait {
  return { id: actors, kind: "host", actors, run: idOf(stream) };
}

/** What a host that serves these subjects runs, in the same words. */
export function hostedBy(subjects: string[]): string[] {
  const parts = subjects.filter((subject) => /^(actor|provider|tool|crawler):/.test(subject)).map(hostFor);
  return [...new Set(parts)].filter((part) => !["provider", "debate", "undo"].includes(part));
}

export const HostLine = z.object({
  host: z.string(),
  name: z.string().describe("Its machine and process."),
  status: z.enum(["ready", "draining"]),
  since: z.string(),
  leads: z.array(z.string()),
  actors: z.array(z.string()),
});

export function hostsIn(cluster: Cluster): z.infer<typeof HostLine>[] {
  return cluster.members().map(({ host, name, since, isDraining, serves, leads }) => ({
    host,
    name,
    status: isDraining ? "draining" : "ready",
    since: new Date(since).toISOString(),
    leads,
    actors: hostedBy(serves),
  }));
}
