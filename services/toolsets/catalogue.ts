import { toolsetOf } from "../../commands/tool.ts";
import type { Listing } from "../../commands/toolset.ts";
import type { ToolDefinition } from "../../events/definitions.ts";
import { messageOf } from "../../events/failure.ts";
import type { Project } from "../project/project.ts";

/** `origin` is a file, a package or a toolset. */
export type ListedTool = ToolDefinition & { origin: string };

export interface ToolCatalogue {
  tools: ListedTool[];
  /** Why each toolset that is not listed could not be. */
  problems: string[];
}

/** It contacts the service of every toolset. */
export async function catalogueOf({ tools }: Project, list: Listing): Promise<ToolCatalogue> {
  const problems: string[] = [];

  const groups = tools.all.map(async (tool): Promise<ListedTool[]> => {
    if (!toolsetOf(tool.name)) return [{ ...tool, origin: tools.originOf(tool.name) ?? "" }];

    const members = await list(tool.name).catch((error) => void problems.push(messageOf(error)));
    return members?.map((member) => ({ ...member, origin: tool.name })) ?? [];
  });
  return { tools: (await Promise.all(groups)).flat(), problems };
}
