import { didYouMean, suggest } from "../../commands/suggestion.ts";
import { splitModel } from "../../events/model.ts";
import type { Provider } from "./providers.ts";
import type { Settings } from "./settings.ts";

/** Misspelt names in the settings, which would leave a limit or a price without effect. */
export function slipsIn(settings: Settings, providers: Provider[], agents: { models: string[] }[]): string[] {
  const known = providers.map(({ name }) => name);
  const described = Object.keys(settings.modelSettings);
  const named = [...Object.keys(settings.providers), ...described.map((model) => splitModel(model).provider)];

  const defaults = providers.flatMap(({ name, defaultModel }) => (defaultModel ? `${name}/${defaultModel}` : []));
  const used = [...settings.models, ...agents.flatMap(({ models }) => models), ...defaults];

  const ofProviders = named
    .filter((name) => !known.includes(name))
    .map((name) => `there is no provider "${name}".${suggest(name, known)}`);

  // Another version of a model is a near name too, and no mistake.
  const ofModels = described.flatMap((model) => {
    const advice =
      !used.includes(model) &&
      didYouMean(
        model,
        used.filter((other) => digitsOf(other) === digitsOf(model)),
      );
    return advice && !model.endsWith("/*") ? `nothing uses the model "${model}".${advice}` : [];
  });
  return [...ofProviders, ...ofModels];
}

function digitsOf(name: string): string {
  return name.replace(/\D/g, "");
}
