import type { ModelRequest } from "../../commands/model.ts";
import type { Capabilities, Part, Reply } from "../../events/model.ts";
import type { Complaint, Diagnosis } from "./complaint.ts";
import { Draft } from "./draft.ts";
import { CANCELLED, failureOn, presentable } from "./failure.ts";
import type { Endpoint, Generation, ModelClient, ModelFailure } from "./port.ts";
import { type Prompt, promptFor } from "./prompt.ts";
import type { ToolNames } from "./tool-names.ts";
import { Wire } from "./wire.ts";

/** How a stream ended, when it reached its end. */
export type Ending = Pick<Reply, "stop" | "reason" | "usage">;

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
  diagnose(complaint: Complaint): Diagnosis;
}

/** For SDKs that insist on a timeout. Deadlines are the caller's. */
export const A_DAY = 86_400_000;

export function streamingClient(endpoint: Endpoint, format: Format): ModelClient {
  const address = endpoint.baseUrl || format.baseUrl;
  const key = endpoint.key?.trim() ?? "";
  const flaw = flawIn(address, key, format);

  return {
    capabilities: format.capabilities,

    async generate(request, options) {
      if (options.signal.aborted) return { ok: false, error: CANCELLED };
      if (flaw) return { ok: false, error: flaw };

      const wire = new Wire(new URL(address), options);
      const draft = new Draft(options.onDelta);
      const generation = await attempt(request, format, wire, draft).finally(wire.close);

      // Some SDKs end an aborted stream as if it were whole.
      if (options.signal.aborted) return { ok: false, error: CANCELLED };
      return generation.ok ? generation : { ok: false, error: presentable(generation.error, key) };
    },
  };
}

/** Checked here because the errors that `fetch` gives for these quote the key or the password. */
function flawIn(address: string, key: string, { keyless }: Format): ModelFailure | undefined {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    return { code: "bad_request", message: "The service's address is not an http or https URL." };
  }
  if (/[^ -~]/.test(key)) {
    return { code: "auth", message: "The API key holds a line break or another character that no key has." };
  }

  return key || keyless ? undefined : { code: "auth", message: "No API key is set." };
}

async function attempt(request: ModelRequest, format: Format, wire: Wire, draft: Draft): Promise<Generation> {
  const failed = (thrown?: unknown): Generation => ({ ok: false, error: failureOn(wire, thrown, format.diagnose) });

  try {
    const prompt = promptFor(request, format.capabilities, format.legalId);
    const ending = await format.exchange(prompt, wire, draft);
    if (!ending || wire.overheard.errorEvent !== undefined) return failed();

    return { ok: true, reply: { parts: draft.parts.map((part) => renamed(part, prompt.names)), ...ending } };
  } catch (thrown) {
    return failed(thrown);
  }
}

function renamed(part: Part, names: ToolNames): Part {
  return part.type === "call" ? { ...part, tool: names.original(part.tool) } : part;
}
