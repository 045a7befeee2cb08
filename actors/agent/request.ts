// What a model is sent, and how large that is.
import { type ModelRequest, SCHEMA_GROWTH, type ToolOffer } from "../../commands/model.ts";
import type { ModelFacts } from "../../events/definitions.ts";
import { asText } from "../../events/json.ts";
import type { Message } from "../../events/model.ts";
import { paragraphs, quote } from "../runs/briefs.ts";
import { instructionsOf } from "./answer.ts";
import { bytesIn } from "./bytes.ts";
import type { AgentContext } from "./context.ts";
import { offerOf, teamOf } from "./delegation.ts";
import { firstPage, pageSize, READ_RESULT } from "./paging.ts";
import { type Entry, entriesOf, unsigned } from "./transcript.ts";

/** For an estimate. Prose has about four, and code, numbers and other scripts fewer. */
export const BYTES_PER_TOKEN = 3;
/** Text with more than this has probably not been read whole. */
export const MOST_BYTES_PER_TOKEN = 7;

/** What a service may add, in tokens: round each message, call and result, and to explain tools. */
const FRAME = 24;
const PREAMBLE = 1500;
const IMAGE = { likely: 1600, most: 50_000 };

/** A call that costs money must have a limit. This one is enough for a long file. */
const USUAL_OUTPUT = 16_000;
const LONGEST_NOTES = 8000;

export interface Shown {
  message: Message;
  /** Of its text. A token is at least one. */
  bytes: number;
  images: number;
  isPaged: boolean;
}

export interface Sized {
  request: ModelRequest;
  /** One for each entry of the transcript. */
  shown: Shown[];
  bytes: number;
  /** Input tokens: an estimate, and a bound that the service's count cannot pass. */
  tokens: { likely: number; most: number };
}

export function factsOf({ definition, windows }: AgentContext, model: string): ModelFacts {
  const facts = definition.facts?.[model] ?? { price: null };
  return { ...facts, window: windows[model] ?? facts.window };
}

export function outputLimit(agent: AgentContext, model: string): number | undefined {
  const { price, window, maxOutput } = factsOf(agent, model);
  const asked = agent.definition.maxTokens;
  if (asked === undefined && window === undefined && !price?.length) return maxOutput;

  const share = Math.floor((window ?? Number.POSITIVE_INFINITY) / (asked === undefined ? 4 : 2));
  return Math.min(asked ?? USUAL_OUTPUT, maxOutput ?? share, share);
}

/** In bytes: how much of one turn's results is shown. It is a quarter of the window, if so much is free. */
export function resultsRoom(agent: AgentContext, model: string): number {
  const { window } = factsOf(agent, model);
  if (window === undefined) return Number.POSITIVE_INFINITY;

  const { definition, task } = agent;
  const fixed = bytesIn(JSON.stringify([instructionsOf(definition), offersOf(agent), READ_RESULT, task]));
  const free = (window - (outputLimit(agent, model) ?? 0) - notesLimit(window)) * BYTES_PER_TOKEN - fixed;

  // The reply that made the calls needs room too.
  return Math.min((window / 4) * BYTES_PER_TOKEN, free * 0.7);
}

/** In tokens. */
export function notesLimit(window: number): number {
  return Math.min(LONGEST_NOTES, Math.ceil(window / 8));
}

export function sized(agent: AgentContext, model: string): Sized {
  const room = resultsRoom(agent, model);
  const shown = entriesOf(agent.transcript).map((entry) => show(entry, room));
  const request = requestOf(agent, model, shown);

  const fixed = JSON.stringify([request.instructions, request.tools, request.output, agent.notes]);
  const bytes = bytesIn(fixed) + sum(shown, "bytes");
  return { request, shown, bytes, tokens: tokensOf(agent, request, shown, bytes) };
}

function requestOf(agent: AgentContext, model: string, shown: Shown[]): ModelRequest {
  const { definition, notes, replies } = agent;
  const { name, output, temperature, thinking } = definition;
  const tools = offersOf(agent);

  // Offering one more tool changes what earlier thinking was bound to.
  const firstPaged = shown.findIndex(({ isPaged }) => isPaged);
  const messages = shown.map(({ message }, index) => (index < firstPaged ? unsigned(message) : message));

  if (firstPaged >= 0 && !tools.some((tool) => tool.name === READ_RESULT.name)) tools.push(READ_RESULT);
  if (notes !== undefined) messages.splice(1, 0, { role: "user", text: reminder(notes) });

  return {
    model,
    agent: name,
    instructions: instructionsOf(definition),
    messages,
    tools,
    output,
    temperature,
    maxTokens: outputLimit(agent, model),
    thinking,
    toolsAsJson: factsOf(agent, model).toolsAsJson,
    replies,
  };
}

function offersOf({ definition }: AgentContext): ToolOffer[] {
  const tools = definition.tools.map(({ name, description, input }) => ({ name, description, input }));
  return [...tools, ...teamOf(definition).map(offerOf)];
}

function reminder(notes: string): string {
  return paragraphs(
    "Your earlier work on this no longer fits, and these notes stand for it. Go on from them.",
    quote("notes", notes),
  );
}

/** The service's own count covers the conversation up to its last reply, so only what follows is guessed at. */
function tokensOf(agent: AgentContext, request: ModelRequest, shown: Shown[], bytes: number): Sized["tokens"] {
  const counted = agent.counted?.model === request.model ? agent.counted : undefined;
  const fresh = counted ? shown.slice(shown.findLastIndex(({ message }) => message.role === "assistant") + 1) : shown;
  const known = counted ? counted.input + counted.output : 0;
  const [freshBytes, images] = [counted ? sum(fresh, "bytes") : bytes, sum(fresh, "images")];

  // The last reply is counted as it was written, and may take more when it is sent back.
  const unseen = counted ? (shown.at(-fresh.length - 1)?.bytes ?? 0) : unseenIn(agent, request);
  const likely = known + freshBytes / BYTES_PER_TOKEN + images * IMAGE.likely;

  return {
    likely: Math.ceil(Math.max(likely, bytes / MOST_BYTES_PER_TOKEN)),
    most: known + unseen + freshBytes + images * IMAGE.most + PREAMBLE,
  };
}

/** What a request may be billed for beyond its text: signed thinking, and schemas that are written out. */
function unseenIn({ transcript }: AgentContext, { model, output, tools, toolsAsJson }: ModelRequest): number {
  const own = entriesOf(transcript).filter(({ message }) => message.role === "assistant" && message.model === model);
  const schemas = JSON.stringify([output, toolsAsJson && tools]);

  return own.reduce((total, { hidden = 0 }) => total + hidden, 0) + SCHEMA_GROWTH * bytesIn(schemas);
}

export function sum(shown: Shown[], field: "bytes" | "images"): number {
  return shown.reduce((total, item) => total + item[field], 0);
}

/** Messages never change, so each is measured once for a size of page, and not at every turn. */
const measured = new WeakMap<Entry, Shown & { room: number }>();

function show(entry: Entry, room: number): Shown {
  const known = measured.get(entry);
  if (known?.room === room) return known;

  const shown = { ...measure(entry, room), room };
  measured.set(entry, shown);
  return shown;
}

function measure({ message, turn }: Entry, room: number): Shown {
  const bytesOf = (texts: string[]): number => texts.reduce((total, text) => total + bytesIn(text) + FRAME, 0);

  if (message.role === "user") {
    return { message, bytes: bytesOf([message.text]), images: message.images?.length ?? 0, isPaged: false };
  }
  if (message.role === "assistant") {
    const texts = message.parts.map((part) =>
      part.type === "call" ? part.tool + JSON.stringify(part.input) : part.text,
    );
    return { message, bytes: bytesOf(texts), images: 0, isPaged: false };
  }

  const size = pageSize(room, message.results.length);
  const results = message.results.map((result, index) => firstPage(result, `${turn}.${index + 1}`, size));
  const isPaged = results.some((result, index) => result !== message.results[index]);

  // As JSON, since some formats send a result inside it.
  const texts = results.map(({ output }) => JSON.stringify(asText(output)));
  return { message: { role: "tool", results }, bytes: bytesOf(texts), images: 0, isPaged };
}
