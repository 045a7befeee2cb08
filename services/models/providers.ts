import { Problem } from "../../commands/problem.ts";
import { suggest } from "../../commands/suggestion.ts";
import { splitModel } from "../../events/model.ts";
import type { Endpoint } from "../../infra/models/port.ts";
import type { Project } from "../project/project.ts";
import { BUILT_IN_PROVIDERS, type Provider } from "../project/providers.ts";
import type { Settings } from "../project/settings/settings.ts";

/** Where a provider is, or why it cannot be used here. */
export function endpointOf(provider: Provider, settings: Settings): Endpoint | Problem {
  const { name, key: keyVariable, address, format } = provider;
  const [key, given] = [keyVariable, address].map((variable) => settings.env[variable ?? ""]?.trim() || undefined);
  const baseUrl = name === "ollama" ? ollamaAddress(given) : (given ?? provider.baseUrl);

  if (baseUrl !== undefined && !(/^https?:\/\//i.test(baseUrl) && URL.canParse(baseUrl))) {
    return new Problem("invalid", `${address} is not an http or https URL. Correct it, or unset it.`);
  }

  if (format && address && !baseUrl && name !== format) {
    return new Problem("invalid", `This run uses ${name}, which has no address. Set ${address}.`);
  }

  // A compatible server of one's own needs no key.
  if (key || !keyVariable || (baseUrl && name === "openai")) return { key, baseUrl };
  return new Problem(
    "invalid",
    `This run uses ${name}, which has no key. Set ${keyVariable}.${dotenvHint(settings, " ")}`,
  );
}

/** Ollama's own variable may leave out the scheme and the port. */
function ollamaAddress(host = "127.0.0.1"): string {
  if (host.includes("://")) return `${host.replace(/(\/v1)?\/?$/, "")}/v1`;
  return `http://${/:\d+$/.test(host) ? host : `${host}:11434`}/v1`;
}

/** The settings' models, or else one for each provider that has a key. */
export function defaultModels(settings: Settings): string[] {
  if (settings.models.length > 0) return settings.models;

  return BUILT_IN_PROVIDERS.flatMap(({ name, key, defaultModel }) =>
    key && settings.env[key]?.trim() ? [`${name}/${defaultModel}`] : [],
  );
}

/** Throws unless the name is `PROVIDER/MODEL`, for a provider that exists. */
export function providerOf(model: string, { providers }: Project): Provider {
  const { provider, name } = splitModel(model);

  if (name === "") {
    throw new Problem(
      "invalid",
      `"${model}" is not a model. Write PROVIDER/MODEL, such as anthropic/claude-sonnet-5-5.`,
    );
  }

  if (provider !== "script" && /\s/.test(name)) {
    throw new Problem("invalid", `"${model}" is not a model. Put commas between several.`);
  }

  const found = providers.get(provider);
  if (!found) throw new Problem("invalid", `There is no provider "${provider}".${suggest(provider, providers.keys())}`);
  return found;
}

export function noModel(settings: Settings): Problem {
  const keys = BUILT_IN_PROVIDERS.flatMap(({ key }) => key ?? []);

  const lines = [
    "No model is set up. Do one of these:",
    `  set a key: ${keys.join(", ")}`,
    "  use a local model: TROUPE_MODEL=ollama/NAME, or TROUPE_MODEL=openai/NAME with OPENAI_BASE_URL",
    "  see Troupe work without one: troupe tour",
  ];
  return new Problem("invalid", lines.join("\n") + dotenvHint(settings, "\n"));
}

function dotenvHint({ skipsDotenv }: Settings, lead: string): string {
  return skipsDotenv ? `${lead}The .env here is loaded only beside a troupe.yaml, which may be empty.` : "";
}
