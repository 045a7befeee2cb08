import { Problem } from "../../commands/problem.ts";
import { splitModel } from "../../events/model.ts";
import type { Embedder, Endpoint, ModelClient, ModelFailure } from "../../infra/models/port.ts";
import type { Project } from "../project/project.ts";
import type { EmbeddingFormat, Format, Provider } from "../project/providers.ts";
import { pluginClient, pluginEmbedder } from "./plugin-client.ts";
import { endpointOf, providerOf } from "./providers.ts";

export type Connect = (format: Format, endpoint: Endpoint, model: string) => Promise<ModelClient>;
export type ConnectEmbedder = (format: EmbeddingFormat, endpoint: Endpoint) => Promise<Embedder>;

/** It rejects with a `Problem` if the model cannot be called from here. It contacts nothing. */
export async function clientFor(model: string, project: Project, connect: Connect): Promise<ModelClient> {
  const provider = providerOf(model, project);
  const endpoint = endpointOf(provider, project.settings);
  if (endpoint instanceof Problem) throw endpoint;

  if (provider.generate) return pluginClient(provider.generate, endpoint);
  if (provider.format) return connect(provider.format, endpoint, splitModel(model).name);
  throw new Problem("invalid", `${model} cannot reply, since ${provider.name} only embeds. Choose another model.`);
}

/** Like `clientFor`. */
export async function embedderFor(provider: Provider, project: Project, connect: ConnectEmbedder): Promise<Embedder> {
  const source = sourceOfVectors(provider);
  const endpoint = endpointOf(provider, project.settings);
  if (endpoint instanceof Problem) throw endpoint;

  return typeof source === "string" ? connect(source, endpoint) : pluginEmbedder(source, endpoint);
}

/** It throws a `Problem` if the provider makes no vectors, on any host. */
export function sourceOfVectors({ name, format, embed }: Provider): EmbeddingFormat | NonNullable<Provider["embed"]> {
  if (embed) return embed;
  if (format && format !== "anthropic") return format;

  const others = "gemini/gemini-embedding-001, mistral/mistral-embed, openai/text-embedding-3-small or ollama/NAME";
  const own = name === "anthropic" ? "" : `, or give its defineProvider an "embed"`;
  throw new Problem("invalid", `${name} has no embedding models. Set "embedding" to one such as ${others}${own}.`);
}

type Remedies = Partial<Record<ModelFailure["code"], string>>;

/** Adds the way out to a failure's message. `own` replaces the remedies that suit a reply. */
export function explained(error: ModelFailure, model: string, project: Project, own: Remedies = {}): ModelFailure {
  const { name, key, address } = providerOf(model, project);

  const remedies: Remedies = {
    auth: key && `Check ${key}.`,
    quota: "Check the account's billing and limits.",
    overflow: "Give the agent less to read, or use a model with a larger window.",
    connection: address && `Check the network, and ${address} if it is set.`,
    timeout: `If it needs longer, raise first_token or stall under providers.${name}.`,
    ...own,
  };

  const cause = error.message.replace(/[.\s]*$/, ".");
  return { ...error, message: [`${model}: ${cause}`, remedies[error.code]].filter(Boolean).join(" ") };
}
