import { z } from "zod";
import type { Command } from "../../../commands/command.ts";
import { isForAnyRun, isStart } from "../../../commands/public.ts";
import type { Accepted } from "../../../commands/reply.ts";
import { idOf, isInRun, rootOf } from "../../../events/address.ts";
import { isObject, type Json } from "../../../events/json.ts";
import type { Courier } from "../../cluster/courier.ts";
import { catalogueOf } from "../../dispatch/catalogue.ts";
import type { Project } from "../../project/project.ts";
import { type Base, closeBase, openBase } from "../../system/base.ts";
import { servicesOn } from "../../system/services.ts";
import { Troupe } from "../../system/troupe.ts";
import { toolSchema, workflowSchema } from "../input-schemas.ts";
import { fitted, type JsonArgument, readJson } from "../json-argument.ts";
import { exposeDotenv, interruption, userName } from "../process.ts";
import { EXIT, print, printJson, say, shellWord } from "../terminal/output.ts";
import { advice, headline } from "../terminal/summary.ts";

interface Options {
  id?: string;
  json?: boolean;
}

export async function send(type: string, to: string, given: string, { id, json }: Options): Promise<number> {
  const argument = await readJson(given, "The data");
  const report = (reply: Accepted): void => (json ? printJson(reply) : print(describe(reply)));

  exposeDotenv();
  const base = await openBase({});
  for (const warning of base.project.warnings) say(`warning: ${warning}`);

  const data = await dataFor(type, argument, base.project).catch(async (error: unknown) => {
    await closeBase(base);
    throw error;
  });
  const command = { type, to, id, data };

  if (!base.courier) return sendHere(base, command, report);
  return sendToCluster(base.courier, command, report).finally(() => closeBase(base));
}

export function describe(reply: Accepted): string {
  if (reply.status === "queued") return `Queued as ${reply.id}. ${reply.reason}`;
  if (reply.answer !== undefined) return JSON.stringify(reply.answer, null, 2);
  return `Committed to ${idOf(reply.stream)}, at version ${reply.version}.`;
}

async function sendToCluster(courier: Courier, command: Command, report: (reply: Accepted) => void): Promise<number> {
  report(await courier.offer(command, userName()));

  if (isStart(command.type)) say(`Follow it with: troupe resume ${shellWord(command.to)}`);
  return EXIT.done;
}

/** With no hosts to leave it to, this process does the work that follows. */
async function sendHere(base: Base, command: Command, report: (reply: Accepted) => void): Promise<number> {
  const interrupt = interruption();
  const services = await servicesOn(base, {});
  const troupe = new Troupe(services, userName());

  try {
    const receipt = await troupe.send(command);
    report({ status: "committed", ...receipt });
    await services.follower.stillness(rootOf(receipt.stream), interrupt);

    const isRun = isInRun(receipt.stream);
    if (isRun && (isStart(command.type) || isForAnyRun(command.type))) {
      const summary = await (
        await troupe.find(command.type === "run.fork" ? idOf(receipt.stream) : command.to)
      ).summary();
      say([headline(summary), ...advice(summary)].join("\n"));
    }
    return EXIT.done;
  } catch (error) {
    if (interrupt.aborted) return EXIT.interrupted;
    throw error;
  } finally {
    await troupe.close();
  }
}

/** A start has a schema of its own, and so has the input that it carries. */
async function dataFor(type: string, argument: JsonArgument, project: Project): Promise<Json> {
  const value = await fitted(argument, () => catalogueOf(project).get(type));

  return fitted({ ...argument, value }, () => {
    const input = carriedSchema(type, value, project);
    return input && z.looseObject({ input: input.optional() });
  });
}

function carriedSchema(type: string, data: Json, project: Project): z.ZodType | undefined {
  if (!isObject(data)) return undefined;
  if (type === "workflow.start") return workflowSchema(data.workflow, project);
  return type === "tool.call" ? toolSchema(data.tool, project) : undefined;
}
