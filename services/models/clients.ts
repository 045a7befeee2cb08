import { Problem } from "../../commands/problem.ts";
import { splitModel } from "../../events/model.ts";
import type { Endpoint, ModelClient, ModelFailure } from "../../infra/models/port.ts";
import type { Project } from "../project/project.ts";
import type { Format } from "../project/providers.ts";
import { pluginClient } from "./plugin-client.ts";
import { endpointOf, providerOf } from "./providers.ts";

export type Connect = (format: Format, endpoint: Endpoint, model: string) => Promise<ModelClient>;

/** It rejects with a `Problem` if the model cannot be called from here. It contacts nothing. */
export async function clientFor(model: string, project: Project, connect: Connect): Promise<ModelClient> {
  const provider = providerOf(model, project);
  const endpoint = endpointOf(provider, project.settings);
  if (endpoint instanceof Problem) throw endpoint;

  if (provider.generate) return pluginClient(provider.generate, endpoint);
  return connect(provider.format as Format, endpoint, splitModel(model).name);
}

export function explained(error: ModelFailure, model: string, project: Project): ModelFailure {
  const { name, key, address } = providerOf(model, project);

  const remedies: Partial<Record<ModelFailure["code"], string>> = {
    auth: key && `Check ${key}.`,
    quota: "Check the account's billing and limits.",
    overflow: "Give the agent less to read, or use a model with a larger window.",
    connection: address && `Check the network, and ${address} if it is set.`,
    timeout: `If it needs longer, raise first_token or stall under providers.${name}.`,
  };

  const cause = error.message.replace(/[.\s]*$/, ".");
  return { ...error, message: [`${model}: ${cause}`, remedies[error.code]].filter(Boolean).join(" ") };
}
