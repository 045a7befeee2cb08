export type Provider = "anthropic" | "gemini" | "mistral" | "openai";

interface SeenCall {
  tool: string;
  input: Record<string, unknown>;
}

export interface SeenImage {
  type: string;
  data: string;
}

export type SeenMessage =
  | { role: "user"; text: string; images?: SeenImage[] }
  | { role: "assistant"; text: string; calls: SeenCall[] }
  | { role: "tool"; results: string[] };

/** A legal request, in the same shape whatever its wire format. Tools have the names they were sent under. */
export interface Seen {
  format: Provider;
  model: string;
  instructions: string;
  messages: SeenMessage[];
  tools: string[];
  schema?: unknown;
  /** The most output tokens that the request allows, thinking included. */
  maxTokens?: number;
}

/** What a service would bill for one request. */
export interface Counted {
  /** Without its provider. */
  model: string;
  input: number;
  output: number;
}

export interface AnswerCall {
  tool: string;
  /** A string is sent as it is, to stand for arguments that a model got wrong. */
  input?: Record<string, unknown> | string;
}

export interface Answer {
  text?: string;
  thinking?: string;
  calls?: AnswerCall[];
  stop?: "complete" | "truncated" | "refused";
  /** By default, a token for every four bytes. More output than the request allows truncates the answer. */
  usage?: { input: number; output: number };
  /** Send only this many events of the stream. */
  cutAfter?: number;
  /** What follows a cut: a clean close (the default), a reset, silence, or an error event and the end marker. */
  cutBy?: "close" | "reset" | "silence" | "error";
  /** Answer with this HTTP error. */
  status?: number;
  /** The error's message. */
  message?: string;
  /** Seconds that the error asks the client to wait. */
  retryAfter?: number;
}

/** An answer with its defaults filled in. */
export type Completion = Required<Pick<Answer, "text" | "thinking" | "calls" | "stop" | "usage">>;
