import { asText, type JsonObject } from "../../events/json.ts";
import type { CallPart, Image, Message, Part, ToolResult } from "../../events/model.ts";
import type { CallIds } from "./call-ids.ts";
import type { ToolNames } from "./tool-names.ts";
import { wholeObject } from "./whole-characters.ts";

export interface Call {
  type: "call";
  id: string;
  /** The id is the one that this model gave the call. */
  issued: boolean;
  tool: string;
  input: JsonObject;
  signature?: string;
}

export interface Result {
  call: Call;
  text: string;
  failed: boolean;
}

export type TurnPart = Exclude<Part, CallPart> | Call;
export type AssistantTurn = { role: "assistant"; foreign: boolean; parts: TurnPart[] };
export type UserTurn = { role: "user"; text: string; images?: Image[] };
export type Turn = UserTurn | AssistantTurn | { role: "tool"; results: Result[] };

/** Who will read the transcript. */
interface Audience {
  model: string;
  names: ToolNames;
  ids: CallIds;
}

const GO_ON: Turn = { role: "user", text: "Continue." };
const UNANSWERED: ToolResult = { output: "This call has no result.", failed: true };

/**
 * The transcript in a form that any provider can take: no turn is empty or has the role of the one before,
 * every call has an id and one result, and the last word is never the assistant's.
 */
export function legalTurns(messages: readonly Message[], audience: Audience): Turn[] {
  const turns: Turn[] = [];

  messages.forEach((message, at) => {
    if (message.role === "user") addUserTurn(turns, userTurn(message));
    if (message.role !== "assistant") return;

    const next = messages[at + 1];
    addAssistant(turns, assistantTurn(message, audience), next?.role === "tool" ? next.results : []);
  });

  return awaitsAssistant(turns) ? turns : [...turns, GO_ON];
}

/** For formats that have no other way to mark a failure. */
export function markedText({ text, failed }: Result): string {
  return failed ? `Error: ${text}` : text;
}

/** Joins it to the last turn, if that is the user's too. */
export function addUserTurn(turns: Turn[], turn: UserTurn): void {
  const last = turns.at(-1);

  if (last?.role === "user") turns[turns.length - 1] = joined(last, turn);
  else turns.push(turn);
}

function joined(first: UserTurn, second: UserTurn): UserTurn {
  const images = [...(first.images ?? []), ...(second.images ?? [])];
  return { role: "user", text: `${first.text}\n\n${second.text}`, ...(images.length > 0 && { images }) };
}

function awaitsAssistant(turns: readonly Turn[]): boolean {
  return turns.length > 0 && turns.at(-1)?.role !== "assistant";
}

function userTurn({ text, images = [] }: Extract<Message, { role: "user" }>): UserTurn {
  if (images.length === 0) return { role: "user", text: legalText(text, "(empty message)") };
  return { role: "user", text: legalText(text, "(no text)"), images };
}

function addAssistant(turns: Turn[], turn: AssistantTurn, outcomes: readonly ToolResult[]): void {
  const calls = turn.parts.filter((part) => part.type === "call");
  const speaks = turn.parts.some((part) => part.type === "text" && part.text.trim());
  if (!speaks && calls.length === 0) return;

  if (!awaitsAssistant(turns)) turns.push(GO_ON);
  turns.push(turn);

  const results = calls.map((call, at) => resultOf(call, outcomes[at] ?? UNANSWERED));
  if (results.length > 0) turns.push({ role: "tool", results });
}

function assistantTurn(message: Extract<Message, { role: "assistant" }>, audience: Audience): AssistantTurn {
  const foreign = message.model !== audience.model;
  const parts = (foreign ? message.parts.flatMap(disowned) : message.parts)
    .filter((part) => part.type !== "text" || part.text.trim() || part.signature)
    .map((part) => (part.type === "call" ? legalCall(part, audience) : { ...part, text: part.text.toWellFormed() }));

  return { role: "assistant", foreign, parts };
}

/** Thinking, signatures and ids mean something only to the model that made them. */
function disowned(part: Part): Part[] {
  if (part.type === "text") return [{ type: "text", text: part.text }];
  if (part.type === "call") return [{ type: "call", tool: part.tool, input: part.input }];
  return [];
}

function legalCall({ id: issued, tool, input, signature }: CallPart, { ids, names }: Audience): Call {
  const id = ids(issued);
  return { type: "call", id, issued: id === issued, tool: names.portable(tool), input: wholeObject(input), signature };
}

function resultOf(call: Call, { output, failed }: ToolResult): Result {
  return { call, text: legalText(asText(output), "(no output)"), failed };
}

/** Services refuse blank text. */
function legalText(text: string, ifBlank: string): string {
  return text.trim() ? text.toWellFormed() : ifBlank;
}
