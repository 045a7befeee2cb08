import type { CallToolResult, Tool } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { parsed } from "../../commands/validation.ts";
import type { JsonObject } from "../../events/json.ts";

/** One call from a client. */
export interface Visit {
  /** Aborted when the client cancels the call, or goes away. */
  signal: AbortSignal;
  /** Resolves only on a cancel. */
  cancelled: Promise<void>;
  /** The caller's idempotency key. */
  key?: string;
  /** Only if the client asked for progress. */
  report?(message: string): Promise<void>;
}

/** A tool that clients are offered. */
export interface Offer {
  tool: Tool;
  call(input: JsonObject, visit: Visit): Promise<CallToolResult>;
}

/** An offer whose arguments are described and checked by one schema. */
export function offerOf<Input extends z.ZodObject>(
  { input, ...tool }: Omit<Tool, "inputSchema"> & { input: Input },
  call: (input: z.output<Input>, visit: Visit) => Promise<CallToolResult>,
): Offer {
  const { $schema: _, ...inputSchema } = z.toJSONSchema(input, { io: "input" });

  return {
    tool: { ...tool, inputSchema: inputSchema as Tool["inputSchema"] },
    call: async (given, visit) => call(parsed(input, given, tool.name), visit),
  };
}

/** Also as text, which is all that many clients show their model. */
export function resultOf(value: Record<string, unknown>, isError = false): CallToolResult {
  return { content: [{ type: "text", text: JSON.stringify(value) }], structuredContent: value, isError };
}
