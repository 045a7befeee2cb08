import { missingHost } from "../../commands/hosting.ts";
import { Problem } from "../../commands/problem.ts";
import { suggest } from "../../commands/suggestion.ts";
import { toolSubject, toolsetOf } from "../../commands/tool.ts";
import { type Listing, listingSubject } from "../../commands/toolset.ts";
import type { ToolDefinition } from "../../events/definitions.ts";
import type { Bus } from "../../infra/bus/port.ts";

/** Asks whichever host serves each toolset, so that only that host needs its credentials. */
export function listingOn(bus: Bus): Listing {
  return async (toolset) => {
    if (!bus.isServed(listingSubject(toolset))) throw new Problem("unavailable", missingHost(toolSubject(toolset)));
    return bus.request(listingSubject(toolset), {});
  };
}

/** The tools, with what each stand-in stands for in its place. It rejects unless each that is needed is there. */
export async function resolved(
  tools: ToolDefinition[],
  list: Listing,
  onMissing: (name: string, error: unknown) => void = (_name, error) => {
    throw error;
  },
): Promise<ToolDefinition[]> {
  const found = await Promise.all(
    tools.map((tool) => standsFor(tool, list).catch((error: unknown) => onMissing(tool.name, error) ?? [])),
  );
  return [...new Map(found.flat().map((tool) => [tool.name, tool])).values()];
}

async function standsFor(tool: ToolDefinition, list: Listing): Promise<ToolDefinition[]> {
  const toolset = toolsetOf(tool.name);
  if (toolset === undefined) return [tool];

  const members = await list(toolset);
  if (tool.name === toolset) return members;

  const member = members.find(({ name }) => name === tool.name);
  if (member) return [member];

  const names = members.map(({ name }) => name);
  throw new Problem("invalid", `There is no tool "${tool.name}".${suggest(tool.name, names)} See: troupe tools`);
}
