import { z } from "zod";
import { Problem } from "../../commands/problem.ts";
import type { ToolDefinition } from "../../events/definitions.ts";
import type { JsonObject } from "../../events/json.ts";
import type { AnyTool } from "./define.ts";

type ToolShape = Omit<AnyTool, "run" | "defines">;

export function isSafeToRepeat({ repeat, readOnly, idempotent }: ToolShape): boolean {
  return repeat === undefined ? Boolean(readOnly || idempotent) : repeat === "safe";
}

/** What a run records of a tool, and what a model is told. */
export function describeTool(tool: ToolShape, origin: string): ToolDefinition {
  const { $schema: _, ...input } = z.toJSONSchema(tool.input, { io: "input", unrepresentable: "any" });
  if (input.type !== undefined && input.type !== "object") {
    throw new Problem("invalid", `${origin}: tool "${tool.name}": its input must be an object, such as z.object({}).`);
  }

  return {
    name: tool.name,
    description: tool.description,
    input: input as JsonObject,
    repeat: isSafeToRepeat(tool) ? "safe" : "never",
    readOnly: tool.readOnly ?? false,
    idempotent: tool.idempotent,
    mayAsk: Boolean(tool.approval),
    hasCheck: tool.check !== undefined,
    hasUndo: tool.undo !== undefined || undefined,
  };
}
