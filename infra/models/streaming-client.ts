import type { ModelRequest } from "../../commands/model.ts";
import { type Capabilities, type Part, type Reply, textOf } from "../../events/model.ts";
import type { Complaint, Diagnosis } from "./complaint.ts";
import { Draft } from "./draft.ts";
import { failureOn, flawIn, presentable } from "./failure.ts";
import { unwrapped } from "./json-tools/reply.ts";
import { withToolsAsJson } from "./json-tools/request.ts";
import {
  CANCELLED,
  type Endpoint,
  type GenerateOptions,
  type Generation,
  type ModelClient,
  type ModelFailure,
} from "./port.ts";
import { nativePrompt, type Prompt } from "./prompt.ts";
import type { ToolNames } from "./tool-names.ts";
import { Wire } from "./wire.ts";

/** How a stream ended, when it reached its end. */
export type Ending = Pick<Reply, "stop" | "reason" | "usage">;

type OnDelta = GenerateOptions["onDelta"];

/** All that differs between providers. */
export interface Format {
  baseUrl: string;
  capabilities: Capabilities;
  /** The call ids that the service accepts. */
  legalId: RegExp;
  /** Some servers of this format need no key. */
  keyless?: boolean;
  /** Sends the prompt over the wire, and writes the reply into the draft. Gives nothing if it ends early. */
  exchange(prompt: Prompt, wire: Wire, draft: Draft): Promise<Ending | undefined>;
  diagnose(complaint: Complaint, likelyTokens?: number): Diagnosis;
}

/** For SDKs that insist on a timeout. Deadlines are the caller's. */
export const A_DAY = 86_400_000;

export function streamingClient(endpoint: Endpoint, format: Format): ModelClient {
  const address = endpoint.baseUrl || format.baseUrl;
  const key = endpoint.key?.trim() ?? "";
  const flaw = flawIn(address, key, format.keyless);

  return {
    capabilities: format.capabilities,

    async generate(request, options) {
      if (options.signal.aborted) return failed(CANCELLED, true);
      if (flaw) return failed(flaw, true);

      const wire = new Wire(new URL(address), options);
      const generation = await attempt(request, format, wire, options).finally(wire.close);

      // Some SDKs end an aborted stream as if it were whole.
      if (options.signal.aborted) return failed(CANCELLED, wire.isFree);
      if (generation.ok) return generation;

      const { errorEvent, bytes } = wire.overheard;
      const failure = failed(presentable(generation.error, key), wire.isFree);
      return errorEvent === undefined || wire.isFree ? failure : { ...failure, mostWritten: bytes };
    },
  };
}

function failed(error: ModelFailure, isFree: boolean): Extract<Generation, { ok: false }> {
  return { ok: false, error: isFree ? { ...error, isFree } : error };
}

async function attempt(
  request: ModelRequest,
  format: Format,
  wire: Wire,
  options: GenerateOptions,
): Promise<Generation> {
  const { onDelta, likelyTokens } = options;
  const diagnose = (complaint: Complaint): Diagnosis => format.diagnose(complaint, likelyTokens);
  const broken = (thrown?: unknown): Generation => ({ ok: false, error: failureOn(wire, thrown, diagnose) });

  try {
    const prompt = promptFor(request, format.capabilities, format.legalId);
    const draft = new Draft(prompt.envelope ? thinkingOnly(onDelta) : onDelta, wire.giveUp);
    const ending = await format.exchange(prompt, wire, draft);
    if (!ending || wire.overheard.errorEvent !== undefined) return broken();

    const sent = { parts: draft.parts, ...ending };
    const reply = prompt.envelope ? { ...sent, ...unwrapped(sent, request.output !== undefined) } : sent;

    // Text that was held back comes in one piece, now that its envelope is off.
    const held = prompt.envelope && textOf(reply.parts);
    if (held) onDelta({ type: "text", text: held });

    return { ok: true, reply: { ...reply, parts: reply.parts.map((part) => renamed(part, prompt.names)) } };
  } catch (thrown) {
    return broken(thrown);
  }
}

function thinkingOnly(onDelta: OnDelta): OnDelta {
  return (delta) => {
    if (delta.type === "thinking") onDelta(delta);
  };
}

function promptFor(request: ModelRequest, capabilities: Capabilities, legalId: RegExp): Prompt {
  if (!request.toolsAsJson) return nativePrompt(request, capabilities, legalId);

  // The output's schema goes inside the envelope, where tools are no obstacle to it.
  return withToolsAsJson(nativePrompt(request, { ...capabilities, structuredOutputWithTools: true }, legalId));
}

function renamed(part: Part, names: ToolNames): Part {
  return part.type === "call" ? { ...part, tool: names.original(part.tool) } : part;
}
