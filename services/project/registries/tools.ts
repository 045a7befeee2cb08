import { Problem } from "../../../commands/problem.ts";
import { suggest } from "../../../commands/suggestion.ts";
import { toolsetOf } from "../../../commands/tool.ts";
import type { ToolDefinition } from "../../../events/definitions.ts";
import { Registry } from "../registry.ts";
import { pathOfToolset } from "../toolsets/settings.ts";

/** A toolset's tools are known only once its service is asked, as a run starts. Until then, each has a stand-in. */
export class ToolRegistry extends Registry<ToolDefinition> {
  readonly #toolsets: string[];

  constructor(hint: (name: string) => string, toolsets: string[]) {
    super("tool", hint);
    this.#toolsets = toolsets;
    for (const name of toolsets) this.add(name, "the settings", standIn(name));
  }

  override get(name: string): ToolDefinition {
    return this.#isMember(name) ? standIn(name) : super.get(name);
  }

  override has(name: string): boolean {
    return this.#isMember(name) || super.has(name);
  }

  override obstacleTo(name: string): string | undefined {
    return this.#isMember(name) ? undefined : super.obstacleTo(name);
  }

  override missing(name: string): Problem {
    const toolset = toolsetOf(name);
    if (toolset === undefined) return super.missing(name);

    const [key] = pathOfToolset(toolset);
    const advice = suggest(toolset, this.#toolsets);
    return new Problem("invalid", `There is no "${toolset}".${advice} Add it under "${key}" in troupe.yaml.`);
  }

  #isMember(name: string): boolean {
    return this.#toolsets.includes(toolsetOf(name) ?? "");
  }
}

function standIn(name: string): ToolDefinition {
  return { name, description: "", input: {}, repeat: "never", readOnly: false, mayAsk: false, hasCheck: false };
}
