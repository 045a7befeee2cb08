// In a rerun only the model is real. Everything else that a run calls is answered from its recording.
import { schemaFlaw } from "../../actors/schemas/validator.ts";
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
import { movesIn, type Readers, settledBy } from "../history/moves.ts";
import { answerTo, outcomeOf, ToolRecord } from "../history/record.ts";

const TOOLS = toolSubject("");
const LISTINGS = listingSubject("");
const UNTIL = toolSubject(UNTIL_TOOL);

export class Understudy {
  readonly #record: ToolRecord;
  readonly #listing: Listing;
  readonly #tools: readonly ToolDefinition[];
  /** The recorded outcomes of recalls and of `until`, oldest first. The last of each kind is given again and again. */
  readonly #chores = new Map<string, Outcome[]>();
  /** The calls that the recording had no result for. */
  readonly unrecorded: { tool: string; input: Json }[] = [];

  constructor(history: History, readers: Readers, tools: readonly ToolDefinition[]) {
    this.#record = new ToolRecord(history, readers);
    this.#tools = tools;
    this.#listing = recordedListing(history);

    for (const move of movesIn(history, readers)) {
      const effect = settledBy(move);
      if (effect?.type !== "call" || ![UNTIL, RECALL].includes(effect.to) || move.given === undefined) continue;

      const key = choreKey(effect.to, move.commit.stream, effect.input());
      this.#chores.set(key, [...(this.#chores.get(key) ?? []), move.given as Outcome]);
    }
  }

  /** Undefined for a request that may go on, since it stays inside the rerun or is for a model. */
  answer(subject: string, request: unknown): Outcome | Promise<ToolDefinition[]> | undefined {
    if (subject.startsWith(LISTINGS)) return this.#listing(subject.slice(LISTINGS.length));
    if (subject === UNTIL || subject === RECALL) return this.#chore(subject, request as Call<unknown>);
    return subject.startsWith(TOOLS) ? this.#call(request as Call<ToolRequest>) : undefined;
  }

  #chore(subject: string, { stream, input }: Call<unknown>): Outcome | undefined {
    const outcomes = this.#chores.get(choreKey(subject, stream, input)) ?? [];
    const outcome = outcomes.length > 1 ? outcomes.shift() : outcomes[0];

    return outcome ?? (subject === UNTIL ? failed("tool", 'The recording has no "until" check here.') : undefined);
  }

  #call(call: Call<ToolRequest>): Outcome {
    const { tool, action, input } = call.input;
    const recorded = this.#record.outcomeOf(tool, call) ?? this.#alike(tool, input);
    if (recorded || action !== "run") return answerTo(call.input, recorded ?? failed("tool", ""));

    const flaw = schemaFlaw(this.#tools.find(({ name }) => name === tool)?.input ?? {}, input);
    if (flaw) return failed("invalid", `Bad arguments for ${tool}: ${flaw}`);

    this.unrecorded.push({ tool, input });
    return failed("tool", `${tool} has no result for these arguments.`);
  }

  /** A model never words a message or a query the same way twice. Ids, paths and amounts must still agree. */
  #alike(tool: string, input: Json): Outcome | undefined {
    const gist = canonical(withoutProse(input));
    const call = this.#record.calls.find(
      (each) => each.tool.name === tool && canonical(withoutProse(each.input)) === gist,
    );
    return call && tool !== SHELL ? outcomeOf(call) : undefined;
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
