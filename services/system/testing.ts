// The entry point "troupe/testing".
import type { Command } from "../../commands/command.ts";
import type { Receipt } from "../../commands/letter.ts";
import { isStart } from "../../commands/public.ts";
import type { SendOptions } from "../../commands/reply.ts";
import type { Clock } from "../../infra/clock/port.ts";
import type { ScriptedModel } from "../testing/scripted-model.ts";
import { isolatedServices } from "./isolated.ts";
import type { ProjectOptions } from "./project.ts";
import { Troupe } from "./troupe.ts";

export type { ModelRequest } from "../../commands/model.ts";
export { given, type Scenario } from "../testing/given.ts";
export { inTurn, type Respond, type Say, type ScriptedModel, scriptedModel } from "../testing/scripted-model.ts";
export { VirtualClock } from "../testing/virtual-clock.ts";

/** The name that scripted replies are recorded under. */
const SCRIPTED = "script/test";

export interface TestOptions extends Omit<ProjectOptions, "model"> {
  /** It answers for every agent, whatever model that names. */
  model?: ScriptedModel;
  clock?: Clock;
}

/** A troupe whose log is in memory. It reaches no store, bus, webhook or model; its tools are real. */
export async function createTestTroupe({ model, clock, ...options }: TestOptions = {}): Promise<Troupe> {
  const connect = model?.connect ?? (() => Promise.reject(new Error("createTestTroupe was given no model.")));
  const services = await isolatedServices({ ...options, model: SCRIPTED, adapters: { connect, clock } });

  return new ScriptedTroupe(services, "test");
}

class ScriptedTroupe extends Troupe {
  override send(command: Command, options?: SendOptions): Promise<Receipt> {
    const data = isStart(command?.type) ? { ...(command.data as object), model: SCRIPTED } : command?.data;
    return super.send({ ...command, data }, options);
  }
}
