import { deserializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import { NoAnswer } from "../port.ts";
import { EDGE, type Line } from "./lines.ts";
import { failureOf, tooLarge, withinDepth } from "./link.ts";

// An answer has three keys, so its id stands either before its result or after it.
const ANSWER_START = /\{(?:\s*"jsonrpc"\s*:\s*"2\.0"\s*,|\s*"id"\s*:\s*\d+\s*,){0,2}\s*"(?:result|error)"/;
const ID_FIRST = /"id"\s*:\s*(\d+)/;
const ID_LAST = /"id"\s*:\s*(\d+)\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?\}\s*$/;

/** An answer that cannot be read ends its own request, if it can be told which that is. */
export function messageIn(line: Line): JSONRPCMessage | undefined {
  if (!("text" in line)) {
    const id = idIn(line.head, line.tail);
    return id === undefined ? undefined : failureOf(id, tooLarge());
  }

  // Trimming also takes off a byte order mark.
  const text = line.text.trim();
  if (!text.includes('"jsonrpc"')) return undefined;

  try {
    return withinDepth(deserializeMessage(text));
  } catch {
    const id = idIn(text.slice(0, EDGE), text.slice(-EDGE));
    return id === undefined ? undefined : failureOf(id, new NoAnswer("The server's answer is not valid MCP."));
  }
}

/** What a server prints with no line break stands in front of its answer, whose start may then be in the tail. */
function idIn(head: string, tail: string): number | undefined {
  const isAlone = head.trimStart().startsWith("{");
  const found = ANSWER_START.exec(isAlone ? head.trimStart() : tail);
  if (isAlone ? found?.index !== 0 : !found) return undefined;

  const id = (ID_FIRST.exec(found?.[0] ?? "") ?? ID_LAST.exec(tail))?.[1];
  return id === undefined ? undefined : Number(id);
}
