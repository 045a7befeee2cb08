import { Problem } from "../../commands/problem.ts";
import { providerSubject } from "../../commands/provider.ts";
import type { ModelFacts } from "../../events/definitions.ts";
import { messageOf } from "../../events/failure.ts";
import { splitModel } from "../../events/model.ts";
import type { Clock } from "../../infra/clock/port.ts";
import type { Cluster } from "../../infra/cluster/port.ts";
import type { Log } from "../../infra/log/port.ts";
import { type Connect, clientFor } from "../models/clients.ts";
import { factsFrom, settingsOf } from "../models/facts.ts";
import { endpointOf, providerOf } from "../models/providers.ts";
import type { Project } from "../project/project.ts";
import type { Provider } from "../project/providers.ts";
import { checkBreaker } from "./breaker.ts";
import { inTime } from "./deadline.ts";
import { type Finding, ok, problem, problemFrom } from "./finding.ts";
import { checkPrice, checkWindow } from "./model-facts.ts";
import { isCapped } from "./model-list.ts";
import { tryModel } from "./trial.ts";

const LOOPBACK = /^https?:\/\/(localhost|127\.[\d.]+|\[::1\])([:/]|$)/i;

export interface ModelParts {
  project: Project;
  defaults: string[];
  cluster: Cluster | undefined;
  /** Absent if it could not be opened. */
  log: Log | undefined;
  clock: Clock;
  isOffline: boolean;
  connect: Connect;
  listedFacts(model: string): Promise<ModelFacts>;
}

export async function checkModel(model: string, parts: ModelParts): Promise<Finding[]> {
  const { project, defaults } = parts;
  const { provider: providerName, name } = splitModel(model);
  const provider = name === "" ? undefined : project.providers.get(providerName);
  const facts = factsFrom(await parts.listedFacts(model), settingsOf(model, project));

  const reach = await checkReach(model, facts, parts);
  if (!provider || provider.format === "script") return [reach];

  return [
    reach,
    checkPrice(model, facts, isCapped(model, project, defaults)),
    checkWindow(model, facts, isLocal(provider, project)),
    ...(await breakerOf(model, parts)),
  ];
}

async function checkReach(model: string, { price }: ModelFacts, parts: ModelParts): Promise<Finding> {
  const { project, connect, clock, isOffline } = parts;
  const check = `model ${model}`;
  const isScripted = splitModel(model).provider === "script";
  const scripted = isScripted ? "It is scripted: its replies come from a file, and no model is asked. " : "";

  if (isLeftToHost(model, parts)) return ok(check, `${scripted}Its provider has a host. It was not called from here.`);

  try {
    const provider = providerOf(model, project);
    const client = await clientFor(model, project, connect);

    if (isScripted) return ok(check, scripted);
    if (isOffline) return ok(check, "It is set up. It was not called, because of --offline.");

    const firstToken = project.settings.providers[provider.name]?.first_token;
    return await tryModel({ model, provider, client, firstToken, isFree: price?.length === 0 }, clock);
  } catch (error) {
    if (isScripted) return problem(check, scripted + messageOf(error), "Correct the script, or its path.");
    return problemFrom(check, messageOf(error).replace("This run", "It"), "Correct the model's name.");
  }
}

/** This process has no key or address for it, and need not have. A default address would mean the wrong machine. */
function isLeftToHost(model: string, { project: { providers, settings }, cluster }: ModelParts): boolean {
  const { provider: providerName, name } = splitModel(model);
  if (name === "" || !cluster?.bus.isServed(providerSubject(providerName))) return false;

  const provider = providers.get(providerName);
  if (!provider || endpointOf(provider, settings) instanceof Problem) return true;
  return ![provider.key, provider.address].some((variable) => variable && settings.env[variable]?.trim());
}

function isLocal(provider: Provider, { settings }: Project): boolean {
  const endpoint = endpointOf(provider, settings);
  const baseUrl = endpoint instanceof Problem ? undefined : endpoint.baseUrl;

  if (provider.name === "ollama") return true;
  return (
    provider.format === "openai" && baseUrl !== undefined && (provider.name === "openai" || LOOPBACK.test(baseUrl))
  );
}

async function breakerOf(model: string, { log, clock }: ModelParts): Promise<Finding[]> {
  if (!log) return [];

  const finding = inTime(clock, "The log", () => checkBreaker(model, log, clock.now()));
  return [await finding.catch((error) => problemFrom(`breaker ${model}`, error, "Check the log's server or disk."))];
}
