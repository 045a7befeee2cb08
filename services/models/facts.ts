import { Problem } from "../../commands/problem.ts";
import type { ModelFacts } from "../../events/definitions.ts";
import { splitModel } from "../../events/model.ts";
import type { Project } from "../project/project.ts";
import type { ModelSettings } from "../project/settings/models.ts";

/** The settings win over the provider's plugin, and that over the price list. */
export function settingsOf(model: string, { settings, providers }: Project): ModelSettings {
  const { provider, name } = splitModel(model);
  const own = providers.get(provider)?.models;

  return {
    ...own?.["*"],
    ...own?.[name],
    ...settings.modelSettings[`${provider}/*`],
    ...settings.modelSettings[model],
  };
}

export function factsFrom(listed: ModelFacts, { price, window, max_output, tools }: ModelSettings): ModelFacts {
  return {
    price: price ?? listed.price,
    window: window ?? listed.window,
    maxOutput: max_output ?? listed.maxOutput,
    toolsAsJson: tools === false || undefined,
  };
}

export function howToPrice(model: string): string {
  const setting = `models: { ${JSON.stringify(model)}: { price: { input: 3, output: 15 } } }`;
  return `Give its dollars for a million tokens in troupe.yaml, as in ${setting}, or price: 0 if it is free.`;
}

export function unpriced(model: string): Problem {
  return new Problem("invalid", `The price of ${model} is unknown, so a cost cap cannot hold. ${howToPrice(model)}`);
}
