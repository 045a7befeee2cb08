import { Problem } from "../../commands/problem.ts";
import { suggest } from "../../commands/suggestion.ts";
import { splitModel } from "../../events/model.ts";
import type { Endpoint } from "../../infra/models/port.ts";
import type { Settings } from "../project/settings.ts";

export type Format = "anthropic" | "gemini" | "mistral" | "openai" | "script";

interface Provider {
  format: Format;
  /** The variables that hold its key and its address. */
  key?: string;
  address?: string;
  /** Used when it has a key and no model was chosen. */
  defaultModel?: string;
}

export const PROVIDERS: ReadonlyMap<string, Provider> = new Map<string, Provider>([
  [
    "anthropic",
    { format: "anthropic", key: "ANTHROPIC_API_KEY", address: "ANTHROPIC_BASE_URL", defaultModel: "claude-sonnet-5-5" },
  ],
  [
    "gemini",
    { format: "gemini", key: "GEMINI_API_KEY", address: "GOOGLE_GEMINI_BASE_URL", defaultModel: "gemini-3.8-flash" },
  ],
  [
    "mistral",
    { format: "mistral", key: "MISTRAL_API_KEY", address: "MISTRAL_BASE_URL", defaultModel: "mistral-large-latest" },
  ],
  ["openai", { format: "openai", key: "OPENAI_API_KEY", address: "OPENAI_BASE_URL", defaultModel: "gpt-5" }],
  ["ollama", { format: "openai", address: "OLLAMA_HOST" }],
  ["script", { format: "script" }],
]);

/** Where a provider is, or why it cannot be used here. */
export function endpointOf(name: string, settings: Settings): Endpoint | Problem {
  const { key: keyVariable, address, format } = PROVIDERS.get(name) ?? {};
  const [key, given] = [keyVariable, address].map((variable) => settings.env[variable ?? ""]?.trim() || undefined);
  const baseUrl = name === "ollama" ? ollamaAddress(given) : given;

  if (baseUrl !== undefined && !(/^https?:\/\//i.test(baseUrl) && URL.canParse(baseUrl))) {
    return new Problem("invalid", `${address} is not an http or https URL. Correct it, or unset it.`);
  }

  // A compatible server of one's own needs no key.
  if (key || !keyVariable || (baseUrl && format === "openai")) return { key, baseUrl };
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

  return [...PROVIDERS].flatMap(([name, { key, defaultModel }]) =>
    key && settings.env[key]?.trim() ? [`${name}/${defaultModel}`] : [],
  );
}

/** Throws unless the name is `PROVIDER/MODEL`, for a provider that exists. */
export function checkModelName(model: string): void {
  const { provider, name } = splitModel(model);

  if (name === "") {
    throw new Problem(
      "invalid",
      `"${model}" is not a model. Write PROVIDER/MODEL, such as anthropic/claude-sonnet-5-5.`,
    );
  }
  if (!PROVIDERS.has(provider)) {
    throw new Problem("invalid", `There is no provider "${provider}".${suggest(provider, PROVIDERS.keys())}`);
  }
}

export function noModel(settings: Settings): Problem {
  const keys = [...PROVIDERS.values()].flatMap(({ key }) => key ?? []);

  const lines = [
    "No model is set up. Do one of these:",
    `  set a key: ${keys.join(", ")}`,
    "  use a local model: TROUPE_MODEL=ollama/NAME, or TROUPE_MODEL=openai/NAME with OPENAI_BASE_URL",
    "  see Troupe work without one: troupe tour",
  ];
  return new Problem("invalid", lines.join("\n") + dotenvHint(settings, "\n"));
}

function dotenvHint({ skipsDotenv }: Settings, lead: string): string {
  return skipsDotenv ? `${lead}The .env here is read only beside a troupe.yaml, which may be empty.` : "";
}
