import { z } from "zod";
import type { EmbeddingRequest } from "../../commands/embedding.ts";
import type { ModelRequest } from "../../commands/model.ts";
import { Problem } from "../../commands/problem.ts";
import { parsed } from "../../commands/validation.ts";
import type { Part, Reply } from "../../events/model.ts";
import type { Delta } from "../../infra/models/port.ts";
import { ModelSettings } from "./settings/models.ts";

const WIRE_FORMATS = ["anthropic", "gemini", "mistral", "openai"] as const;

export type Format = (typeof WIRE_FORMATS)[number] | "script";
export type EmbeddingFormat = Exclude<Format, "anthropic">;

export interface GenerateContext {
  /** The model's own name, without its provider. */
  model: string;
  /** The value of the variable that `key` names. */
  key: string | undefined;
  signal: AbortSignal;
  /** Shows text as it is written, and shows that the call has not stalled. */
  onDelta(delta: Delta): void;
}

/** Text alone is a complete reply. */
export type Generated = string | ({ parts: Part[] } & Partial<Pick<Reply, "stop" | "reason" | "usage">>);

export type EmbedContext = Omit<GenerateContext, "onDelta"> & Pick<EmbeddingRequest, "purpose" | "dimensions">;

/** One for each text, in order. They need not be of length 1. */
export type Vectors = ArrayLike<number>[] | { vectors: ArrayLike<number>[]; tokens?: number };

export interface Provider {
  name: string;
  /** Either the wire format that it speaks, or code that makes its replies. */
  format?: Format;
  generate?(request: ModelRequest, context: GenerateContext): Promise<Generated> | Generated;
  /** Code that makes its vectors, in place of its format. */
  embed?(texts: string[], context: EmbedContext): Promise<Vectors> | Vectors;
  /** The variables that hold its key and its address. */
  key?: string;
  address?: string;
  /** Used if there is no such variable. */
  baseUrl?: string;
  /** Used when it has a key and no model was chosen. */
  defaultModel?: string;
  /** By their own names, or `*` for all. */
  models?: Record<string, ModelSettings>;
  concurrency?: number;
}

export type ProviderOptions = Omit<Provider, "models" | "defaultModel"> & {
  models?: Record<string, z.input<typeof ModelSettings>>;
};

export interface ProviderDefinition extends Provider {
  readonly defines: "provider";
}

export const BUILT_IN_PROVIDERS: readonly Provider[] = [
  {
    name: "anthropic",
    format: "anthropic",
    key: "ANTHROPIC_API_KEY",
    address: "ANTHROPIC_BASE_URL",
    defaultModel: "claude-sonnet-5-5",
  },
  {
    name: "gemini",
    format: "gemini",
    key: "GEMINI_API_KEY",
    address: "GOOGLE_GEMINI_BASE_URL",
    defaultModel: "gemini-3.8-flash",
  },
  {
    name: "mistral",
    format: "mistral",
    key: "MISTRAL_API_KEY",
    address: "MISTRAL_BASE_URL",
    defaultModel: "mistral-large-latest",
  },
  { name: "openai", format: "openai", key: "OPENAI_API_KEY", address: "OPENAI_BASE_URL", defaultModel: "gpt-5" },
  // A call that waits in its queue would look like a stall.
  { name: "ollama", format: "openai", address: "OLLAMA_HOST", concurrency: 2 },
  { name: "script", format: "script", concurrency: Number.POSITIVE_INFINITY },
];

const Variable = z.string().regex(/^[A-Z][A-Z0-9_]*$/, "must be the name of a variable, such as GROQ_API_KEY");

const Options = z.strictObject({
  name: z.string().regex(/^[a-z][a-z0-9_-]{0,63}$/, "must be a word of lower-case letters, digits, - and _"),
  format: z.enum(WIRE_FORMATS).optional(),
  generate: z.custom<Provider["generate"]>((value) => typeof value === "function", "must be a function").optional(),
  embed: z.custom<Provider["embed"]>((value) => typeof value === "function", "must be a function").optional(),
  key: Variable.optional(),
  address: Variable.optional(),
  baseUrl: z.url({ protocol: /^https?$/ }).optional(),
  models: z.record(z.string(), ModelSettings).optional(),
  concurrency: z.int().min(1).optional(),
});

export function defineProvider(options: ProviderOptions): ProviderDefinition {
  const subject = `provider "${options?.name}"`;
  const provider = parsed(Options, options, subject);

  // Without an address of its own, its key would be sent to the format's makers.
  const isReachable = provider.format
    ? (provider.baseUrl ?? provider.address) && !provider.generate
    : (provider.generate ?? provider.embed);
  if (!isReachable)
    throw new Problem("invalid", `${subject}: give either "format" and "baseUrl", or "generate" or "embed".`);

  return { ...provider, defines: "provider" };
}
