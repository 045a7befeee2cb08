import { z } from "zod";
import { Json } from "./json.ts";

const call = z.string();
const request = z.string();

/** What can befall a tool call between its start and its result, in an agent or a workflow alike. */
export const toolCallEvents = {
  "approval.waived": z
    .object({ call, approved: z.boolean() })
    .describe('Nobody need be asked. `approved` means that an earlier "always" covers it.'),
  "approval.requested": z
    .object({
      request,
      call,
      tool: z.string(),
      input: Json,
      reason: z.string(),
      scope: z
        .string()
        .optional()
        .describe('What an answer of "always" would cover. Without it, each call must be approved by itself.'),
    })
    .describe("A tool call waits for a person. Answer with `run.approve` or `run.deny`."),
  "approval.granted": z.object({ request, call, always: z.boolean() }),
  "approval.denied": z.object({ request, call, reason: z.string().optional() }),
  "approval.withdrawn": z.object({ request, call }),

  "outcome.lost": z
    .object({ call })
    .describe("The call may or may not have happened, and the tool's own `check` is being asked."),
  "outcome.unknown": z
    .object({ request, call, tool: z.string(), input: Json })
    .describe("Only a person can say whether the call happened. Answer with `run.resolve`."),
  "outcome.resolved": z.object({ request, call, as: z.enum(["done", "retry", "failed"]) }),
};
