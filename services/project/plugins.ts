import { join } from "node:path";
import type { Actor } from "../../actors/define.ts";
import { Problem } from "../../commands/problem.ts";
import { messageOf } from "../../events/failure.ts";
import { placeOf } from "../text/place.ts";
import type { AnyTool } from "../tools/define.ts";
import type { Agent } from "./agents.ts";
import { tryDataFolder } from "./data-folder.ts";
import type { Workflow } from "./flow.ts";
import type { ProjectionDefinition } from "./projections.ts";
import type { ProviderDefinition } from "./providers.ts";

/** What a plugin may export. */
export type Definition = AnyTool | Agent | Workflow | Actor | ProviderDefinition | ProjectionDefinition;

export const DEFINERS = "defineTool, defineAgent, defineWorkflow, defineActor, defineProvider or defineProjection";

export type PluginLoader = (file: string) => Promise<Definition[]>;

/** Loads TypeScript and JavaScript as they stand. `modules` can be imported even where there is no node_modules. */
export async function pluginLoader(dir: string, modules: Record<string, unknown>): Promise<PluginLoader> {
  const { createJiti } = await import("jiti");
  const folder = tryDataFolder(dir);
  const jiti = createJiti(join(dir, "troupe.yaml"), {
    virtualModules: modules,
    fsCache: folder !== undefined && join(folder, "cache"),
    moduleCache: true,
  });

  return async (file) => {
    const exported = await jiti.import(join(dir, file), { default: true }).catch((error: unknown) => {
      throw new Problem("invalid", `${placeOf(error, dir) ?? file}: ${reasonOf(error)}`, { cause: error });
    });

    const definitions = [exported].flat();
    if (definitions.every(isDefinition)) return definitions;

    const remedy = `Export the result of ${DEFINERS}, or a list of them.`;
    throw new Problem("invalid", `${file}:1: its default export is not a definition. ${remedy}`);
  };
}

export function isDefinition(value: unknown): value is Definition {
  const defines: unknown = typeof value === "object" && value !== null && Reflect.get(value, "defines");
  return ["tool", "agent", "workflow", "actor", "provider", "projection"].includes(String(defines));
}

function reasonOf(error: unknown): string {
  return (messageOf(error).split("\n")[0] ?? "").trim();
}
