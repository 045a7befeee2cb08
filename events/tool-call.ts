import { z } from "zod";
import { Json } from "./json.ts";

const call = z.string();
const request = z.string();

/** What can befall a tool call between its start and its result, in an agent or a workflow alike. */
export const toolCallEvents = {
  /** Nobody need be asked. `approved` means that an earlier "always" covers it. */
  "approval.waived": z.object({ call, approved: z.boolean() }),
  "approval.requested": z.object({
    request,
    call,
    tool: z.string(),
    input: Json,
    reason: z.string(),
    /** What an answer of "always" would cover. Without it, each call must be approved by itself. */
    scope: z.string().optional(),
  }),
  "approval.granted": z.object({ request, call, always: z.boolean() }),
  "approval.denied": z.object({ request, call, reason: z.string().optional() }),
  "approval.withdrawn": z.object({ request, call }),

  /** The call may or may not have happened, and the tool's own `check` is being asked. */
  "outcome.lost": z.object({ call }),
  /** Only a person can say whether the call happened. */
  "outcome.unknown": z.object({ request, call, tool: z.string(), input: Json }),
  "outcome.resolved": z.object({ request, call, as: z.enum(["done", "retry", "failed"]) }),
};
