import type { Project } from "../project/project.ts";
import { BUILT_IN_PROVIDERS } from "../project/providers.ts";
import { type Finding, problem, warning } from "./finding.ts";

/** The defaults, and then those that agents name. */
export function modelsInUse({ agents }: Project, defaults: string[]): string[] {
  return [...new Set([...defaults, ...agents.all.flatMap(({ models }) => models)])];
}

/** Whether a cap that the user set applies to any run that would use the model. */
export function isCapped(model: string, { settings, agents }: Project, defaults: string[]): boolean {
  return (
    settings.limits.cost !== undefined ||
    agents.all.some(({ models, limits }) => {
      return limits.cost !== undefined && (models.length > 0 ? models : defaults).includes(model);
    })
  );
}

export function withoutDefault(areOthersNamed: boolean): Finding {
  const keys = BUILT_IN_PROVIDERS.flatMap(({ key }) => key ?? []);

  const fix = [
    `Set a key: ${keys.join(", ")}.`,
    "Or use a local model: TROUPE_MODEL=ollama/NAME, or TROUPE_MODEL=openai/NAME with OPENAI_BASE_URL.",
    "Or see Troupe work without one: troupe tour",
  ].join(" ");

  if (!areOthersNamed) return problem("models", "No model is set up.", fix);
  return warning("models", "There is no default model, for goals and for agents that name none.", fix);
}
