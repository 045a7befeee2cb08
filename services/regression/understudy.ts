// In a rerun only the model is real. Everything else that a run calls is answered from its recording.
import { schemaFlaw } from "../../actors/schemas/validator.ts";
import { PLUGIN_TOOLS } from "../../commands/generator.ts";
import { type Call, failed, type Outcome } from "../../commands/letter.ts";
import { RECALL } from "../../commands/memory.ts";
import { SHELL, type ToolRequest, toolSubject } from "../../commands/tool.ts";
import { type Listing, listingSubject } from "../../commands/toolset.ts";
import { UNTIL_TOOL } from "../../commands/until.ts";
import { pathOf } from "../../events/address.ts";
import type { ToolDefinition } from "../../events/definitions.ts";
import { canonical, isObject, type Json } from "../../events/json.ts";
import { recordedListing } from "../history/agents.ts";
import type { History } from "../history/history.ts";
import { Loans, type Stock, stockOf } from "../history/loans.ts";
import { movesIn, type Readers, settledBy } from "../history/moves.ts";
import { answerTo, askingIn, keyOf, type RecordedCall, recordOf } from "../history/record.ts";
import type { Project } from "../project/project.ts";

const TOOLS = toolSubject("");
const LISTINGS = listingSubject("");
const UNTIL = toolSubject(UNTIL_TOOL);
const CHORES = [UNTIL, RECALL, PLUGIN_TOOLS];

export class Understudy {
  readonly #record: RecordedCall[];
  readonly #stock: Stock;
  readonly #loans = new Loans();
  /** The tools that people were asked about. */
  readonly #asked = new Set<unknown>();
  readonly #listing: Listing;
  readonly #tools: readonly ToolDefinition[];
  /** The recorded outcomes of recalls and of `until`, oldest first. The last of each kind is given again and again. */
  readonly #chores = new Map<string, Outcome[]>();
  /** The calls that the recording had no result for. */
  readonly unrecorded: { tool: string; input: Json; isReadOnly: boolean }[] = [];

  constructor(history: History, readers: Readers, { tools, settings }: Project) {
    this.#record = recordOf(history, readers).filter(({ outcome }) => outcome.status !== "unknown");
    this.#stock = stockOf(this.#record);
    this.#tools = tools.all;
    this.#listing = recordedListing(history, settings);

    for (const move of movesIn(history, readers)) {
      for (const { type, data } of move.events) if (type === "approval.requested") this.#asked.add(data.tool);

      const effect = settledBy(move);
      if (effect?.type !== "call" || !CHORES.includes(effect.to) || move.given === undefined) continue;

      const key = choreKey(effect.to, move.commit.stream, effect.input());
      this.#chores.set(key, [...(this.#chores.get(key) ?? []), move.given as Outcome]);
    }
  }

  /** Undefined for a request that may go on, since it stays inside the rerun or is for a model. */
  answer(subject: string, request: unknown): Outcome | Promise<ToolDefinition[]> | undefined {
    if (subject.startsWith(LISTINGS)) return this.#listing(subject.slice(LISTINGS.length));
    if (CHORES.includes(subject)) return this.#chore(subject, request as Call<unknown>);
    return subject.startsWith(TOOLS) ? this.#call(request as Call<ToolRequest>) : undefined;
  }

  #chore(subject: string, { stream, input }: Call<unknown>): Outcome | undefined {
    const outcomes = this.#chores.get(choreKey(subject, stream, input)) ?? [];
    const outcome = outcomes.length > 1 ? outcomes.shift() : outcomes[0];

    return outcome ?? (subject === UNTIL ? failed("tool", 'The recording has no "until" check here.') : undefined);
  }

  #call(call: Call<ToolRequest>): Outcome {
    const { tool, action, input, approved } = call.input;
    const isAsked = action === "screen" && !approved && this.#asked.has(tool);
    if (isAsked) return { status: "done", value: { reason: "it was asked about in the recording" } };
    if (action !== "run") return answerTo(call.input, failed("tool", ""));

    const asking = askingIn(tool, call);
    const recorded =
      this.#loans.lend(asking, this.#stock) ??
      this.#stock.get(keyOf(asking))?.at(-1)?.outcome ??
      this.#alike(tool, input);
    if (recorded) return recorded;

    const definition = this.#tools.find(({ name }) => name === tool);
    const flaw = schemaFlaw(definition?.input ?? {}, input);
    if (flaw) return failed("invalid", `Bad arguments for ${tool}: ${flaw}`);

    this.unrecorded.push({ tool, input, isReadOnly: definition?.readOnly ?? false });
    return failed("tool", `${tool} has no result for these arguments.`);
  }

  /** A model never words a message or a query the same way twice. Ids, paths and amounts must still agree. */
  #alike(tool: string, input: Json): Outcome | undefined {
    const gist = canonical(withoutProse(input));
    const call = this.#record.find((each) => each.tool === tool && canonical(withoutProse(each.input)) === gist);
    return tool === SHELL ? undefined : call?.outcome;
  }
}

function choreKey(subject: string, stream: string, request: unknown): string {
  const { action = "" } = isObject(request) && isObject(request.input) ? request.input : {};
  return `${subject} ${pathOf(stream)} ${action}`;
}

function withoutProse(value: Json): Json {
  if (typeof value === "string") return /\s/.test(value) ? "" : value;
  if (Array.isArray(value)) return value.map(withoutProse);
  if (!isObject(value)) return value;

  return Object.fromEntries(Object.entries(value).map(([name, part]) => [name, withoutProse(part)]));
}
