import { z } from "zod";
import { AgentDefinition } from "../events/definitions.ts";
import { Failure } from "../events/failure.ts";
import { Recast } from "../events/fork.ts";
import { JsonObject } from "../events/json.ts";
import { Image, Thinking } from "../events/model.ts";
import { Policy } from "../events/run.ts";
import type { Typed } from "../events/schemas.ts";
import { cancelCommands, delayCommands, signedCommands, startOptions, Text } from "./run.ts";

/** As Base64 that is 5 MB, the most that every service takes. */
export const MOST_IMAGE_BYTES = 3_750_000;

const images = z
  .array(
    Image.extend({
      data: z
        .string()
        .regex(/^[A-Za-z0-9+/]+={0,2}$/, "must be Base64")
        .min(1)
        .max((MOST_IMAGE_BYTES * 4) / 3),
    }),
  )
  .max(20)
  .optional();

/** `agent.start` as anyone may send it. With the project's definitions added, it becomes `agent.launch`. */
export const StartAgent = z
  .strictObject({ agent: z.string(), task: Text.describe("What it is to do."), images, ...startOptions })
  .describe("Starts a run of one of the project's agents.");

/** `provider.generate`: one reply from a model, as the run of an agent that has no tools. */
export const Generate = z
  .strictObject({
    prompt: Text,
    images,
    instructions: Text.optional(),
    output: JsonObject.optional().describe("The JSON Schema that the reply must fit."),
    temperature: z.number().min(0).max(2).optional(),
    max_tokens: z.int().min(1).optional(),
    thinking: Thinking.optional(),
    model: startOptions.model,
    maxCost: startOptions.maxCost,
    priority: startOptions.priority,
    subject: startOptions.subject,
  })
  .describe("Asks a model for one reply. It is a run, and the answer is the `output` of its `agent.completed`.");

export const agentCommands = {
  "agent.launch": z.object({
    agent: z.string(),
    task: z.string(),
    images: z.array(Image).optional(),
    definition: AgentDefinition,
    policy: Policy,
    /** The definition came with the command, so it is part of what was asked. */
    isInline: z.boolean().optional(),
    /** It sends each answer to its parent, and stays for the next message until it is dismissed. */
    stays: z.boolean().optional(),
    /** The agent keeps timing out, so this run fails at once. */
    cooling: Failure.optional(),
  }),
  "agent.dismiss": z.object({}),
  /** A cancel, because its parent's timeout has passed. */
  "agent.expire": z.object({}),
  /** From its budget: a cap that it reached has changed. */
  "agent.fund": z.object({}),
  "agent.recast": Recast,
  ...cancelCommands,
  ...delayCommands,
  ...signedCommands,
};

export type AgentCommand = Typed<typeof agentCommands>;
