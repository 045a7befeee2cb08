import type { ModelRequest } from "../../commands/model.ts";
import type { Part, Usage } from "../../events/model.ts";
import type { ModelClient, ModelFailure } from "../../infra/models/port.ts";

/** One reply: its text, or more of it. */
export type Say =
  | string
  | {
      text?: string;
      json?: unknown;
      calls?: [tool: string, input?: object][];
      parts?: Part[];
      stop?: "truncated" | "refused";
      usage?: Usage;
    }
  | { error: ModelFailure };

export type Respond = (request: ModelRequest, signal: AbortSignal) => Say | Promise<Say>;

export interface ScriptedModel {
  /** All that it has been asked, oldest first. */
  requests: ModelRequest[];
  /** @internal */
  connect(): Promise<ModelClient>;
}

/** Gives each agent these replies, one to a turn. */
export function inTurn(...replies: Say[]): Respond {
  return ({ replies: turn = 0 }) => replies[turn] ?? { error: { code: "bad_request", message: "No reply is left." } };
}

/** A model whose script is a function. */
export function scriptedModel(respond: Respond): ScriptedModel {
  const requests: ModelRequest[] = [];

  const client: ModelClient = {
    capabilities: {
      streaming: true,
      thinking: false,
      parallelTools: true,
      structuredOutput: false,
      structuredOutputWithTools: false,
      temperature: false,
    },

    async generate(request, { signal, onDelta }) {
      requests.push(request);
      const answer = await respond(request, signal);
      const say = typeof answer === "string" ? { text: answer } : answer;
      if ("error" in say) return { ok: false, error: say.error };

      const text = say.json === undefined ? say.text : JSON.stringify(say.json);
      for (const word of text?.split(/(?<= )/) ?? []) onDelta({ type: "text", text: word });

      const calls = (say.calls ?? []).map(([tool, input = {}]) => ({ type: "call", tool, input }));
      const parts = say.parts ?? ([...(text ? [{ type: "text", text }] : []), ...calls] as Part[]);
      return { ok: true, reply: { parts, stop: say.stop ?? "complete", usage: say.usage ?? { input: 10, output: 2 } } };
    },
  };

  return { requests, connect: async () => client };
}
