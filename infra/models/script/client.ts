import { setTimeout } from "node:timers/promises";
import type { ModelRequest } from "../../../commands/model.ts";
import { Draft } from "../draft.ts";
import { CANCELLED, type GenerateOptions, type Generation, type ModelClient } from "../port.ts";
import type { Script, Turn } from "./script.ts";

/** It may resolve or reject when the signal aborts. */
type Wait = (milliseconds: number, signal: AbortSignal) => Promise<unknown>;

const realWait: Wait = (milliseconds, signal) => setTimeout(milliseconds, undefined, { signal });

/** Replies from a script. The request alone picks the turn, so a run can be resumed in another process. */
export function scriptClient(script: Script, wait: Wait = realWait): ModelClient {
  return {
    capabilities: {
      streaming: true,
      thinking: true,
      parallelTools: true,
      structuredOutput: false,
      structuredOutputWithTools: false,
      temperature: false,
    },

    async generate(request, options) {
      const { signal } = options;
      const turn = turnFor(request, script);

      if (turn.delay && !signal.aborted) await Promise.allSettled([wait(turn.delay, signal)]);
      return signal.aborted ? { ok: false, error: CANCELLED } : play(turn, script, options);
    },
  };
}

function turnFor({ agent, messages, replies: earlier }: ModelRequest, { replies }: Script): Turn {
  const opening = messages.find((message) => message.role === "user")?.text ?? "";
  const taken = earlier ?? messages.filter((message) => message.role === "assistant").length;
  const at = replies.findIndex((entry) => (entry.agent ?? agent) === agent && opening.includes(entry.when ?? ""));

  const advice =
    at < 0
      ? `Add an entry to "replies" with "agent: ${agent}", and no "when" or one that its first message contains.`
      : `Add a turn to "replies.${at}.turns".`;
  const message = `The script has no reply for turn ${taken + 1} of agent "${agent}". ${advice}`;

  return replies[at]?.turns[taken] ?? { error: { code: "bad_request", message } };
}

function play(
  turn: Turn,
  { usage = { input: 0, output: 0 } }: Script,
  { onDelta, onProgress }: GenerateOptions,
): Generation {
  const draft = new Draft(onDelta);
  const text = turn.json === undefined ? turn.text : JSON.stringify(turn.json);

  onProgress();
  for (const word of words(turn.thinking)) draft.write("thinking", word);
  for (const word of words(text)) draft.write("text", word);
  for (const { tool, input = {} } of turn.calls ?? []) draft.add({ type: "call", tool, input });

  if (turn.error) return { ok: false, error: turn.error };
  return { ok: true, reply: { parts: draft.parts, stop: turn.stop ?? "complete", usage } };
}

function words(text = ""): string[] {
  return text.split(/(?<=\s)(?=\S)/);
}
