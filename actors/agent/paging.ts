// A result that is too large for the model's window is shown a page at a time. The history keeps all of it.
import { z } from "zod";
import type { ToolOffer } from "../../commands/model.ts";
import { asText, type JsonObject } from "../../events/json.ts";
import type { ToolResult } from "../../events/model.ts";
import { bytesIn, head } from "./bytes.ts";
import { entriesOf, type Transcript } from "./transcript.ts";

/** In bytes: the results of one turn together, and the least for each. */
const LARGEST_PAGES = 120_000;
const SMALLEST_PAGE = 500;
const FOOTER = 200;

/** The agent answers it from its own history. It is offered only once there is something to read. */
export const READ_RESULT: ToolOffer = {
  name: "read_result",
  description: "Read on in a tool's result that was cut short.",
  input: {
    type: "object",
    properties: { call: { type: "string" }, offset: { type: "integer" } },
    required: ["call", "offset"],
    additionalProperties: false,
  },
};

const Input = z.object({ call: z.coerce.string(), offset: z.coerce.number().int().min(0).default(0) });

/** `room` is for all the results of one turn. */
export function pageSize(room: number, results: number): number {
  return Math.max(SMALLEST_PAGE, Math.floor(Math.min(LARGEST_PAGES, room) / results));
}

/** The result itself, if it fits. */
export function firstPage(result: ToolResult, call: string, size: number): ToolResult {
  const text = asText(result.output);
  return text.length <= size && bytesIn(text) <= size ? result : { ...result, output: pageOf(text, call, 0, size) };
}

export function readResult(
  transcript: Transcript,
  given: JsonObject,
  size: number,
): { page: string } | { flaw: string } {
  const { data: input } = Input.safeParse(given);
  if (!input) return { flaw: 'Give "call" and "offset", as the end of the cut result names them.' };

  const [turn, place = 0] = input.call.split(".").map(Number);
  const { message } = entriesOf(transcript).find((entry) => entry.turn === turn && entry.message.role === "tool") ?? {};
  const result = message?.role === "tool" ? message.results[place - 1] : undefined;
  if (!result) return { flaw: `The result of call "${input.call}" is not in this conversation, or is no longer.` };

  const text = asText(result.output);
  if (input.offset >= text.length) return { flaw: `That result has only ${text.length} characters.` };
  return { page: pageOf(text, input.call, input.offset, size) };
}

function pageOf(text: string, call: string, offset: number, size: number): string {
  const page = head(text.slice(offset), size - FOOTER);
  const end = offset + page.length;
  if (end === text.length) return page;

  const next = JSON.stringify({ call, offset: end });
  return `${page}\n[Cut at character ${end} of ${text.length}. For more, call ${READ_RESULT.name} with ${next}.]`;
}
