import type { ToolDefinition } from "../events/definitions.ts";

/** Gives the tools that a toolset has now. It rejects with a `Problem` that says why it cannot. */
export type Listing = (toolset: string) => Promise<ToolDefinition[]>;

/** The bus subject on which the host of a toolset lists it. */
export function listingSubject(toolset: string): string {
  return `toolset:${toolset}`;
}
