import type { Json, JsonObject } from "../../../events/json.ts";
import type { Prompt } from "../prompt.ts";
import { type AssistantTurn, addUserTurn, markedText, type Result, type Turn } from "../transcript.ts";
import { envelopeSchema } from "./envelope.ts";

/** The same prompt for a model that has no tool calls: it reads of tools as text, and calls them in JSON. */
export function withToolsAsJson(prompt: Prompt): Prompt {
  const turns = plainTurns(prompt);
  if (prompt.tools.length === 0) return { ...prompt, turns };

  const envelope = envelopeSchema(prompt.tools, prompt.output);
  const instructions = [prompt.instructions, briefing(prompt)].filter(Boolean).join("\n\n");
  return { ...prompt, instructions, turns, tools: [], output: envelope, envelope };
}

function briefing({ tools, output }: Prompt): string {
  return [
    "You have these tools. Each `input` is the JSON Schema of that tool's arguments.",
    ...tools.map(({ name, description, input }) => JSON.stringify({ tool: name, description, input })),
    "",
    "Always reply with one JSON object, and nothing else.",
    'To use tools: {"calls":[{"tool":"NAME","input":{ARGUMENTS}}],"answer":null}. The results come in the next message.',
    `When you have finished: {"calls":[],"answer":${output ? "VALUE" : '"TEXT"'}}.`,
    ...(output ? [`VALUE must fit this JSON Schema: ${JSON.stringify(output)}`] : []),
  ].join("\n");
}

/** Results become the user's words, and join any that follow: many chat templates insist that roles alternate. */
function plainTurns(prompt: Prompt): Turn[] {
  const turns: Turn[] = [];

  for (const turn of prompt.turns) {
    if (turn.role === "assistant") turns.push(wrapped(turn, prompt));
    else if (turn.role === "user") addUserTurn(turns, turn);
    else addUserTurn(turns, { role: "user", text: turn.results.map(report).join("\n\n") });
  }

  return turns;
}

/** Earlier replies are shown in the form that is asked for, since a model imitates them. */
function wrapped(turn: AssistantTurn, { tools, output }: Prompt): AssistantTurn {
  const calls = turn.parts.filter((part) => part.type === "call").map(({ tool, input }) => ({ tool, input }));
  if (calls.length === 0 && tools.length === 0) return turn;

  const said = turn.parts.map((part) => (part.type === "text" ? part.text : "")).join("");
  const text = JSON.stringify({ calls, answer: answerOf(said, output) });
  return { ...turn, parts: [...turn.parts.filter((part) => part.type === "thinking"), { type: "text", text }] };
}

function answerOf(said: string, output: JsonObject | undefined): Json {
  if (!output) return said || null;

  try {
    return JSON.parse(said);
  } catch {
    return said || null;
  }
}

function report(result: Result, at: number): string {
  return `Result of call ${at + 1}, to ${result.call.tool}:\n${markedText(result)}`;
}
