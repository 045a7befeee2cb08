import { didYouMean, suggest } from "../../../commands/suggestion.ts";
import type { Flaw, Path } from "../../../commands/validation.ts";
import { splitModel } from "../../../events/model.ts";
import { at, below } from "../flaws.ts";
import type { Provider } from "../providers.ts";
import { pathOfToolset, SECRET_KEYS } from "../toolsets/settings.ts";
import { roleFlaw } from "./roles.ts";
import type { Settings } from "./settings.ts";

const UNBRACED = /^(?:(?:Bearer|Basic|Token) )?\$[A-Z_]\w*$/i;

/** Misspelt names in the settings, which would leave a limit, a price or a toolset's setting without effect. */
export function slipsIn(settings: Settings, providers: Provider[], agents: { models: string[] }[]): Flaw[] {
  const known = providers.map(({ name }) => name);
  const described = Object.keys(settings.modelSettings);
  const named = [
    ...Object.keys(settings.providers).map((name) => ({ name, path: ["providers", name] })),
    ...described.map((model) => ({ name: splitModel(model).provider, path: ["models", model] })),
  ];

  const defaults = providers.flatMap(({ name, defaultModel }) => (defaultModel ? `${name}/${defaultModel}` : []));
  const used = [...settings.models, ...agents.flatMap(({ models }) => models), ...defaults];

  const ofProviders = named
    .filter(({ name }) => !known.includes(name))
    .map(({ name, path }) => ({ path, message: `there is no provider "${name}".${suggest(name, known)}` }));

  // Another version of a model is a near name too, and no mistake.
  const ofModels = described.flatMap((model) => {
    const advice =
      !used.includes(model) &&
      didYouMean(
        model,
        used.filter((other) => digitsOf(other) === digitsOf(model)),
      );
    if (!advice || model.endsWith("/*")) return [];
    return { path: ["models", model], message: `nothing uses the model "${model}".${advice}` };
  });
  return [...ofProviders, ...ofModels, ...toolsetSlips(settings)];
}

function toolsetSlips(settings: Settings): Flaw[] {
  return [...settings.toolsets].flatMap(([toolset, { fields }]) =>
    below(pathOfToolset(toolset), [
      ...at(["role"], roleFlaw(fields.role, settings)),
      ...Object.entries(fields.tools ?? {}).flatMap(([name, { role }]) =>
        at(["tools", name, "role"], roleFlaw(role, settings)),
      ),
      ...["url", ...SECRET_KEYS].flatMap((key) => unbracedIn(Reflect.get(fields, key), [key])),
    ]),
  );
}

/** The message leaves the text out, since it may be a password after all. */
function unbracedIn(value: unknown, path: Path): Flaw[] {
  if (typeof value === "string") {
    return at(
      path,
      UNBRACED.test(value) && `"${path.join(".")}" is used just as it is written. A variable needs braces: "\${NAME}".`,
    );
  }
  return Object.entries(value ?? {}).flatMap(([key, part]) => unbracedIn(part, [...path, key]));
}

function digitsOf(name: string): string {
  return name.replace(/\D/g, "");
}
