import { ErrorCode, McpError } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { type Json, JsonObject } from "../../../events/json.ts";
import type { Session } from "./session.ts";

const MOST_TOOLS = 2000;
const MOST_PAGES = 200;
const MOST_LENGTH = 8 * 1024 * 1024;

/** Only what is used is checked, so that a flaw elsewhere does not cost a tool. */
export const ListedTool = z.object({
  name: z.string().min(1),
  description: z.string().catch(""),
  inputSchema: JsonObject.nullish(),
  annotations: z.object({ readOnlyHint: z.unknown(), idempotentHint: z.unknown() }).partial().nullish(),
  execution: z.object({ taskSupport: z.unknown() }).partial().nullish(),
});
export type ListedTool = z.output<typeof ListedTool>;

/** Every page of the server's tools, as it gave them. */
export async function listTools(session: Session, signal: AbortSignal): Promise<Json[]> {
  let all: Json[] = [];
  let length = 0;
  let cursor: string | undefined;

  for (let page = 0; page < MOST_PAGES; page++) {
    const { tools, nextCursor } = await pageAt(cursor, session, signal);
    if (!Array.isArray(tools)) throw new Error('The server\'s answer to tools/list has no list of "tools".');

    all = all.concat(tools);
    length += JSON.stringify(tools).length;
    cursor = typeof nextCursor === "string" && nextCursor !== "" ? nextCursor : undefined;

    if (all.length > MOST_TOOLS || length > MOST_LENGTH) break;
    if (cursor === undefined) return all;
  }

  throw new Error("Its list is over the limit of 2,000 tools, 200 pages or 8 MiB. Set the server to offer fewer.");
}

function pageAt(cursor: string | undefined, session: Session, signal: AbortSignal): Promise<JsonObject> {
  return session.request({ method: "tools/list", params: { cursor } }, signal).catch((error: unknown) => {
    // It has only resources or prompts.
    if (error instanceof McpError && error.code === ErrorCode.MethodNotFound) return { tools: [] };
    throw error;
  });
}
