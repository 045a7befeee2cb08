import type { Content, GenerateContentParameters, Part } from "@google/genai/web";
import type { Image } from "../../../events/model.ts";
import { type Dialect, reduceSchema } from "../output-schema.ts";
import type { Prompt } from "../prompt.ts";
import type { AssistantTurn, Call, Result, Turn, TurnPart } from "../transcript.ts";
import { thinkingConfig } from "./thinking.ts";

const DIALECT: Dialect = { closed: false, bounds: ["minimum", "maximum", "minItems", "maxItems"] };

/** Gemini 3 refuses unsigned calls, and takes this in place of a signature on those of another model. */
const FOREIGN = "skip_thought_signature_validator";

export function render(prompt: Prompt): GenerateContentParameters {
  const schema = reduceSchema(prompt.output, DIALECT)?.schema ?? prompt.envelope;
  const functionDeclarations = prompt.tools.map(({ name, description, input }) => ({
    name,
    description,
    parametersJsonSchema: input,
  }));

  return {
    model: prompt.model,
    contents: prompt.turns.map(content),
    config: {
      systemInstruction: prompt.instructions,
      tools: functionDeclarations.length > 0 ? [{ functionDeclarations }] : undefined,
      responseMimeType: schema && "application/json",
      responseJsonSchema: schema,
      temperature: prompt.temperature,
      maxOutputTokens: prompt.maxTokens,
      thinkingConfig: thinkingConfig(prompt),
      // Or the SDK would make further requests, each one billed.
      automaticContinuation: false,
    },
  };
}

function content(turn: Turn): Content {
  if (turn.role === "user") return { role: "user", parts: [...(turn.images ?? []).map(image), { text: turn.text }] };
  if (turn.role === "tool") return { role: "user", parts: turn.results.map(response) };
  return { role: "model", parts: signed(turn).map(part) };
}

/** Gemini refuses a GIF, which would end a conversation that began with another model. */
function image({ type, data }: Image): Part {
  if (type === "image/gif") return { text: "(A GIF image was left out here, since you cannot read that format.)\n" };
  return { inlineData: { mimeType: type, data } };
}

function signed({ parts, foreign }: AssistantTurn): TurnPart[] {
  const firstCall = parts.find((each) => each.type === "call");
  return parts.map((each) => (foreign && each === firstCall ? { ...each, signature: FOREIGN } : each));
}

function part(each: TurnPart): Part {
  const thoughtSignature = each.signature;

  if (each.type === "call") return { functionCall: { ...identity(each), args: each.input }, thoughtSignature };
  return { text: each.text, thought: each.type === "thinking" || undefined, thoughtSignature };
}

function response({ call, text, failed }: Result): Part {
  return { functionResponse: { ...identity(call), response: failed ? { error: text } : { output: text } } };
}

/** Gemini matches results to calls by order, and needs only the ids that it issued itself. */
function identity({ id, issued, tool }: Call): { id?: string; name: string } {
  return issued ? { id, name: tool } : { name: tool };
}
