import { z } from "zod";
import type { Completion, SeenMessage } from "./exchange.ts";
import { demand, digest, distinct, type Format, parse, words } from "./format.ts";
import { Base64, ImageType, userMessage } from "./images.ts";
import { AnyObject, demandKeywords, ToolSchema } from "./schemas.ts";

const PATH = /^\/gemini\/v1beta\/models\/([^:]+):streamGenerateContent\?alt=sse$/;
const Name = z.string().regex(/^[a-zA-Z_][\w.:-]{0,127}$/);

const Part = z
  .strictObject({
    text: z.string(),
    inlineData: z.strictObject({ mimeType: ImageType.exclude(["image/gif"]), data: Base64 }),
    thought: z.boolean(),
    thoughtSignature: z.string(),
    functionCall: z.strictObject({ id: z.string().optional(), name: Name, args: AnyObject }),
    functionResponse: z.strictObject({ id: z.string().optional(), name: Name, response: AnyObject }),
  })
  .partial()
  .refine(
    (part) => part.text || part.inlineData || part.functionCall || part.functionResponse || part.thoughtSignature,
    "required oneof field 'data' must have one initialized field",
  );

const Content = z.strictObject({ role: z.enum(["user", "model"]), parts: z.array(Part).min(1) });
type Content = z.infer<typeof Content>;

const Declaration = z.strictObject({ name: Name, description: z.string(), parametersJsonSchema: ToolSchema });

const Body = z.strictObject({
  contents: z.array(Content).min(1),
  systemInstruction: Content.optional(),
  tools: z.array(z.strictObject({ functionDeclarations: z.array(Declaration).min(1) })).default([]),
  generationConfig: z
    .strictObject({
      temperature: z.number(),
      maxOutputTokens: z.int().positive(),
      responseMimeType: z.literal("application/json"),
      responseJsonSchema: AnyObject,
      thinkingConfig: z
        .strictObject({
          includeThoughts: z.boolean(),
          thinkingBudget: z.int(),
          thinkingLevel: z.enum(["LOW", "MEDIUM", "HIGH"]),
        })
        .partial(),
    })
    .partial()
    .default({}),
});
type Body = z.infer<typeof Body>;

const KEYWORDS =
  "type title description properties required additionalProperties items enum anyOf format minItems maxItems minimum maximum";
const UNCHECKED = "skip_thought_signature_validator";
const STOPS = { complete: "STOP", truncated: "MAX_TOKENS", refused: "SAFETY" };
const STATUSES: Record<number, string> = {
  400: "INVALID_ARGUMENT",
  403: "PERMISSION_DENIED",
  404: "NOT_FOUND",
  429: "RESOURCE_EXHAUSTED",
  503: "UNAVAILABLE",
};

export const gemini: Format = {
  path: PATH,
  env: (url, key) => ({
    TROUPE_MODEL: "gemini/gemini-3.8-flash",
    GEMINI_API_KEY: key,
    GOOGLE_GEMINI_BASE_URL: `${url}/gemini`,
  }),
  keyOf: ({ headers }) => headers["x-goog-api-key"],
  wrongKey: {
    status: 400,
    body: error(400, "API key not valid. Please pass a valid API key.", [
      { "@type": "type.googleapis.com/google.rpc.ErrorInfo", reason: "API_KEY_INVALID" },
    ]),
  },
  errorBody: (status, message, retryAfter) =>
    error(
      status,
      message,
      retryAfter ? [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: `${retryAfter}s` }] : [],
    ),
  overflowBody: (tokens, window) =>
    error(400, `The input token count (${tokens}) exceeds the maximum number of tokens allowed (${window}).`, []),
  errorEvents: (message) => [frame(error(503, message, []))],

  accept(json, path) {
    const body = parse(Body, json);
    const model = PATH.exec(path)?.[1] ?? "";
    const schema = body.generationConfig.responseJsonSchema;
    const tools = body.tools.flatMap((tool) => tool.functionDeclarations.map(({ name }) => name));

    demand(distinct(tools), "Duplicate function declaration found");
    checkConfig(body, model);
    checkOrder(body.contents);
    checkSignatures(body.contents, model);

    const instructions = textIn(body.systemInstruction);
    const maxTokens = body.generationConfig.maxOutputTokens;
    return {
      seen: { format: "gemini", model, instructions, messages: body.contents.map(neutral), tools, schema, maxTokens },
      events: (completion) => events(model, completion).map(frame),
    };
  },
};

function error(code: number, message: string, details: object[]) {
  return { error: { code, message, status: STATUSES[code] ?? "INTERNAL", details } };
}

const callsIn = (content?: Content) => content?.parts.flatMap((part) => part.functionCall ?? []) ?? [];
const resultsIn = (content?: Content) => content?.parts.flatMap((part) => part.functionResponse ?? []) ?? [];
const textIn = (content?: Content) => content?.parts.map((part) => (part.thought ? "" : part.text)).join("") ?? "";
const isSecondGeneration = (model: string) => model.startsWith("gemini-2");

function checkConfig({ generationConfig: config, tools }: Body, model: string): void {
  demandKeywords(config.responseJsonSchema, KEYWORDS);
  demand(!config.responseJsonSchema || config.responseMimeType, "responseJsonSchema needs a responseMimeType");
  if (!isSecondGeneration(model)) return;

  demand(!config.thinkingConfig?.thinkingLevel, "Thinking level is not supported for this model.");
  demand(!config.responseMimeType || tools.length === 0, "Function calling with a JSON response is unsupported");
  checkBudget(config.thinkingConfig?.thinkingBudget, model);
}

function checkBudget(budget: number | undefined, model: string): void {
  const isPro = model.includes("-pro");
  if (budget === undefined || budget === -1 || (budget === 0 && !isPro)) return;

  const [least, most] = isPro ? [128, 32_768] : [model.includes("-lite") ? 512 : 1, 24_576];
  demand(budget >= least && budget <= most, `The thinking budget ${budget} is not between ${least} and ${most}.`);
}

function checkOrder(contents: Content[]): void {
  const label = ({ id, name }: { id?: string; name: string }) => `${id}:${name}`;

  demand(contents[0]?.role === "user", "The conversation must start with a user turn.");
  demand(contents.at(-1)?.role === "user", "Requests ending with a model turn are not supported.");

  contents.forEach((content, at) => {
    demand(
      callsIn(contents[at - 1])
        .map(label)
        .join() === resultsIn(content).map(label).join(),
      `contents[${at}]: the function response parts must match the function call parts of the turn before`,
    );
  });
}

function checkSignatures(contents: Content[], model: string): void {
  const asked = contents.findLastIndex((content) => content.role === "user" && textIn(content));

  contents.forEach(({ parts }, at) => {
    for (const { thoughtSignature, functionCall } of parts) {
      const valid = [undefined, UNCHECKED, digest(model, functionCall?.name)];
      demand(valid.includes(thoughtSignature), `contents[${at}]: Corrupted thought signature.`);
    }

    const first = parts.find((part) => part.functionCall);
    demand(
      !first || first.thoughtSignature || at < asked || isSecondGeneration(model),
      `contents[${at}]: Function call is missing a thought_signature`,
    );
  });
}

function neutral(content: Content): SeenMessage {
  const calls = callsIn(content).map(({ name, args }) => ({ tool: name, input: args }));
  const results = resultsIn(content).map(({ response }) => {
    const result = response.output ?? response.error ?? response;
    return typeof result === "string" ? result : JSON.stringify(result);
  });
  const images = content.parts
    .flatMap((part) => part.inlineData ?? [])
    .map(({ mimeType, data }) => ({ type: mimeType, data }));

  if (content.role === "model") return { role: "assistant", text: textIn(content), calls };
  return results.length > 0 ? { role: "tool", results } : userMessage(textIn(content), images);
}

/** All calls come in one chunk, without ids. The signature is on the first, or else on an empty last part. */
function events(model: string, { thinking, text, calls, stop, usage }: Completion): object[] {
  const broken = calls.some((call) => typeof call.input === "string");
  const called = (broken ? [] : calls).map(({ tool, input = {} }, index) => ({
    functionCall: { name: tool, args: input },
    thoughtSignature: index === 0 ? digest(model, tool) : undefined,
  }));
  const last = { text: "", thoughtSignature: thinking && called.length === 0 ? digest(model, undefined) : undefined };

  const chunk = (parts: object[], finishReason?: string) => ({
    candidates: [{ content: { role: "model", parts }, finishReason, index: 0 }],
    usageMetadata: { promptTokenCount: usage.input, candidatesTokenCount: finishReason && usage.output },
  });

  return [
    ...words(thinking).map((word) => chunk([{ text: word, thought: true }])),
    ...words(text).map((word) => chunk([{ text: word }])),
    ...(called.length > 0 ? [chunk(called)] : []),
    chunk([last], broken && stop === "complete" ? "MALFORMED_FUNCTION_CALL" : STOPS[stop]),
  ];
}

function frame(event: object): string {
  return `data: ${JSON.stringify(event)}\r\n\r\n`;
}
