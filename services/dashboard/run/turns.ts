// A conversation as a person reads it, from its events.
import type { Json } from "../../../events/json.ts";
import type { Numbered } from "./reel.ts";

export interface Call {
  tool: string;
  input: Json;
  result?: { output: Json; isFailure: boolean };
}

export type Turn = { n: number } & (
  | { role: "user" | "note"; text: string }
  | { role: "assistant"; text: string; thinking: string; model?: string; calls: Call[] }
);

/** In a chat, the user's messages are the chat's own: its agent is given more besides. */
export function turnsIn(events: readonly Numbered[], isChat: boolean): Turn[] {
  const turns: Turn[] = [];
  let calls: Call[] = [];

  for (const { n, type, data } of events) {
    if (type === "agent.replied") {
      const { parts, model } = data;
      const said = (kind: "text" | "thinking"): string =>
        parts.map((part) => (part.type === kind ? part.text : "")).join("");

      calls = parts.flatMap((part) => (part.type === "call" ? { tool: part.tool, input: part.input } : []));
      turns.push({ n, role: "assistant", text: said("text"), thinking: said("thinking"), model, calls });
    }

    if (type === "agent.tool.completed" || type === "agent.tool.failed") {
      const call = calls[Number(data.call.split(".")[1]) - 1];
      if (call)
        call.result =
          "error" in data ? { output: data.error.message, isFailure: true } : { output: data.output, isFailure: false };
    }

    if (type === "agent.message.received" && !isChat)
      turns.push({ n, role: data.from === "user" ? "user" : "note", text: data.text });
    if (type === "conversation.started") turns.push({ n, role: "user", text: data.message });
    if (type === "message.queued" && isChat) turns.push({ n, role: "user", text: data.text });

    if (type === "agent.model.failed")
      turns.push({ n, role: "note", text: `${data.model} failed: ${data.error.message}` });
    if (type === "agent.compacted")
      turns.push({ n, role: "note", text: "Earlier messages were replaced by notes, to make room." });
    if (type === "conversation.completed")
      turns.push({ n, role: "assistant", text: String(data.output), thinking: "", calls: [] });
  }
  return turns;
}

/** The messages that an agent has been sent, and has not yet read. */
export function queuedIn(events: readonly Numbered[]): string[] {
  const queued: string[] = [];

  for (const { type, data } of events) {
    if (type === "message.queued") queued.push(data.text);
    if (type === "agent.message.received" && data.from === "user" && data.text === queued[0]) queued.shift();
  }
  return queued;
}
