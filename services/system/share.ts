import { Problem } from "../../commands/problem.ts";
import type { Rank } from "../../commands/ranks.ts";
import { suggest } from "../../commands/suggestion.ts";
import { SHELL } from "../../commands/tool.ts";
import { UNTIL_TOOL } from "../../commands/until.ts";
import { RUN_KINDS } from "../../events/run.ts";
import { usersActors } from "../dispatch/catalogue.ts";
import { endpointOf } from "../models/providers.ts";
import type { Project } from "../project/project.ts";

/** The part of a project that one process hosts. */
export interface Share {
  kinds: ReadonlySet<string>;
  providers: ReadonlySet<string>;
  tools: ReadonlySet<string>;
  /** Those who fetch documents for knowledge bases. */
  readers: ReadonlySet<string>;
}

type Part = { kinds?: string[]; providers?: string[]; tools?: string[]; readers?: string[] };

export const EVERYTHING = ["agent", "workflow", "orchestrator", "plugins", "knowledge", "crawler", "provider", "tools"];

export function shareOf(names: readonly string[], project: Project): Share {
  const menu = menuOf(project);

  const parts = names.map((name) => {
    const part = menu.get(name);
    if (!part) throw unknownPart(name, menu);

    const provider = name.startsWith("provider:") && project.providers.get(part.providers?.[0] ?? "");
    const endpoint = provider && endpointOf(provider, project.settings);
    if (endpoint instanceof Problem) {
      throw new Problem("invalid", `${name} cannot be hosted here. ${endpoint.message.replace("This run", "It")}`);
    }
    return part;
  });

  const all = (field: keyof Part): Set<string> => new Set(parts.flatMap((part) => part[field] ?? []));
  return { kinds: all("kinds"), providers: all("providers"), tools: all("tools"), readers: all("readers") };
}

/** The lowest rank on the bus that can host a share. A client has no share, and reads the log. */
export function rankFor({ kinds, tools, readers }: Share): Rank {
  if (kinds.size > 0) return "host";
  if (tools.size > 0) return "tools";
  return readers.has("crawler") ? "crawler" : "host";
}

/** The parts of a process hold on to its share, so after a reload that is changed in place. */
export function adoptShare(share: Share, next: Share): void {
  for (const field of Object.keys(next) as (keyof Share)[]) {
    const names = share[field] as Set<string>;

    names.clear();
    for (const name of next[field]) names.add(name);
  }
}

/** A later entry wins, so a user's kind cannot hide a group. */
function menuOf(project: Project): Map<string, Part> {
  const own = usersActors(project).map(({ kind }) => kind);
  const providers = [...project.providers.keys()];
  const tools = [...project.runnable.map(({ name }) => name), ...project.settings.toolsets.keys()];

  return new Map<string, Part>([
    ...[...RUN_KINDS, ...own].map((kind): [string, Part] => [kind, { kinds: [kind] }]),
    ["agent", { kinds: ["agent", "budget", "conversation", "diagnosis", "undo"] }],
    ["workflow", { kinds: ["workflow", "schedule", "debate", "undo"] }],
    ["orchestrator", { kinds: ["orchestrator", "debate"] }],
    ["plugins", { kinds: own }],
    ["provider", { kinds: ["provider"], providers }],
    ["knowledge", { kinds: ["knowledge", "document", "memory"] }],
    ["crawler", { readers: ["crawler"] }],
    ["tools", { tools, readers: ["files"] }],
    ...providers.map((name): [string, Part] => [`provider:${name}`, { kinds: ["provider"], providers: [name] }]),
    ...tools.map((name): [string, Part] => [`tool:${name}`, { tools: name === SHELL ? [name, UNTIL_TOOL] : [name] }]),
  ]);
}

function unknownPart(name: string, menu: Map<string, Part>): Problem {
  const advice = suggest(
    name,
    [...menu.keys()].filter((known) => known.includes(":") === name.includes(":")),
  );
  return new Problem("invalid", `There is nothing called "${name}" to host.${advice}`);
}
