// Makes each recorded decision again, with today's code and definitions, and compares.
import { recast } from "../../actors/agent/recast.ts";
import { schemaFlaw } from "../../actors/schemas/validator.ts";
import type { Outcome } from "../../commands/letter.ts";
import { isStart } from "../../commands/public.ts";
import { type ToolRequest, toolSubject } from "../../commands/tool.ts";
import { idOf, parentOf } from "../../events/address.ts";
import type { AgentDefinition } from "../../events/definitions.ts";
import type { BareEvent } from "../../events/envelope.ts";
import { messageOf } from "../../events/failure.ts";
import type { Recast } from "../../events/fork.ts";
import { isObject, type Json, type JsonObject } from "../../events/json.ts";
import { RUN_KINDS } from "../../events/run.ts";
import { isModelCall, requestOf } from "../history/frames.ts";
import type { History } from "../history/history.ts";
import { lastOf, type Move, movesIn, openedBy, type Readers, settledBy, Unreadable } from "../history/moves.ts";
import { masked } from "../history/redaction.ts";
import { toolCallsEndedBy } from "../history/tool-calls.ts";
import { Draft } from "../kernel/draft.ts";
import { blankImage, type Image, withEvent, withWanted } from "../kernel/image.ts";
import { take } from "../kernel/inputs.ts";
import type { Scrub } from "../kernel/plain.ts";
import { disagreementOn } from "../kernel/replay.ts";
import type { AnyEffect } from "../kernel/wanted.ts";
import type { Project } from "../project/project.ts";
import { type Difference, firstDifference } from "./difference.ts";
import { modelNotInFiles, Revisions } from "./forked.ts";
import { definitionToday } from "./today.ts";

/** The first place where a run would go differently now. `run` is the run or child, and `n` the event. */
export interface Divergence extends Partial<Difference> {
  run: string;
  n: number;
  reason: string;
}

type Finding = Omit<Divergence, "run" | "n"> & { n?: number };

export interface CheckParts extends Readers {
  project: Project;
  scrub: Scrub;
}

export interface ReplayCheck {
  divergence: Divergence | null;
  /** How many decisions could not be made again, because what the actor was given is not on record. */
  unchecked: number;
}

export async function checkOf(history: History, parts: CheckParts): Promise<ReplayCheck> {
  const check = new Check(history, parts);
  return { divergence: await divergenceIn(history, check, parts), unchecked: check.unchecked };
}

async function divergenceIn(history: History, check: Check, parts: CheckParts): Promise<Divergence | null> {
  try {
    for (const move of movesIn(history, parts)) {
      const found = await check.follow(move).catch((error: unknown): Finding => ({ reason: messageOf(error) }));
      if (found) return { run: idOf(move.commit.stream), n: move.first, ...check.explained(found, move) };
    }
    return modelNotInFiles(history, parts.project);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    return { run: idOf(error.stream), n: error.n, reason: `It no longer replays: ${messageOf(error.cause)}` };
  }
}

/** Each actor is folded twice from the recorded events: as it was started, and as it would be started today. */
class Check {
  readonly #history: History;
  readonly #parts: CheckParts;
  readonly #actors = new Map<string, { recorded: Image; today: Image }>();
  readonly #revisions: Revisions;
  unchecked = 0;

  constructor(history: History, parts: CheckParts) {
    this.#history = history;
    this.#parts = parts;
    this.#revisions = new Revisions(history);
  }

  explained(found: Finding, { commit, after }: Move): Finding {
    const isAgent = commit.kind === "agent" && !this.#history.isRedacted;
    const lack = isAgent && this.#revisions.lackOf(after.state.context.definition.name);
    return lack ? { ...found, reason: `${found.reason} ${lack}` } : found;
  }

  async follow(move: Move): Promise<Finding | undefined> {
    const { commit, events } = move;
    if (events[0]?.type.startsWith("actor.")) return undefined;

    const before = this.#actors.get(commit.stream)?.today ?? blankImage(move.before.actor, commit.stream);
    const decided = await this.#decideAgain(move, before);
    if (!decided) this.unchecked++;

    // The event that gives a run its definitions matters only for what follows from them.
    const start = isLaunch(move) || isRecast(move) ? decided?.slice(0, 1) : undefined;
    const own = [...(start ?? []), ...events.slice(start?.length)];

    const otherEvent = decided && this.#otherEvent(own, decided, move.first);
    if (otherEvent) return otherEvent;

    const today = { ...move, before, ...folded(before, own, commit.at) };
    this.#actors.set(commit.stream, { recorded: move.after, today: today.after });

    const otherWork = this.#otherWork(move, today) ?? this.#otherThanLogged(move);
    return (otherWork && { n: lastOf(move), ...otherWork }) ?? this.#unfitCall(today);
  }

  /** Undefined if what the actor was given is not on record. */
  async #decideAgain(move: Move, before: Image): Promise<BareEvent[] | undefined> {
    const { commit, cause, given } = move;
    const { stream, kind } = commit;
    const draft = new Draft(before, commit.at, this.#parts.scrub);
    const data = isLaunch(move)
      ? await this.#launchToday(move)
      : isRecast(move)
        ? (this.#recastToday(move) as Json)
        : given;

    if (cause.command === undefined && cause.effect === undefined) draft.decide({}, []);
    else if (data === undefined) return undefined;
    else if (cause.command === undefined) {
      const effect = settledBy({ cause, before });
      draft.decide({}, effect?.settle(data as Outcome, before.state, draft.moment) ?? []);
    } else {
      const refusal = take(draft, { type: "command", stream, kind, command: { type: cause.command, data } }, () => "");
      if (refusal) throw new Error(`It would refuse ${cause.command}. ${refusal.message}`);
    }
    return draft.events;
  }

  async #launchToday(move: Move): Promise<Json | undefined> {
    const { commit, given, events, after } = move;
    const { recorded, today } = this.#actors.get(parentOf(commit.stream) ?? "") ?? {};
    const [was, is] = [recorded, today].map((parent) => {
      const effect = parent?.wanted.effects.get(after.origin.parent?.key ?? "");
      return effect?.type === "child" && !isStart(effect.start().type)
        ? (effect.start().data as JsonObject)
        : undefined;
    });

    // Only what differs is taken from the parent, which may have moved on since it sent the start.
    const launch = isObject(given) ? given : (was ?? events[0]?.data ?? {});
    const changes = is
      ? Object.fromEntries(Object.entries(is).filter(([field, value]) => firstDifference(was?.[field], value)))
      : { definition: await this.#definitionToday(move, launch) };

    const changed = { ...launch, ...changes } as JsonObject;
    if (commit.kind !== "agent") return changed;

    return { ...changed, definition: recast(changed.definition as AgentDefinition, this.#recastToday(move)) as Json };
  }

  async #definitionToday({ commit, events }: Move, launch: JsonObject): Promise<unknown> {
    const today = await definitionToday(commit.kind, launch, this.#history, this.#parts.project);
    return commit.stream === this.#history.top ? this.#revisions.withoutFix(today, events[0]?.data.definition) : today;
  }

  /** An agent keeps its recorded models. What else a fork changed in it is taken from the files. */
  #recastToday({ events }: Move): Recast {
    const recorded = (events[0] as BareEvent).data.definition as AgentDefinition;
    return { models: recorded.models, facts: recorded.facts, agents: this.#revisions.for(recorded) };
  }

  #otherEvent(recorded: BareEvent[], today: BareEvent[], first: number): Finding | undefined {
    for (let index = 0; index < Math.max(recorded.length, today.length); index++) {
      const [was, is] = [recorded[index], today[index]];
      const n = first + Math.min(index, recorded.length - 1);

      if (was?.type !== is?.type) return { n, reason: "It would decide otherwise.", field: "", ...sides(was, is) };

      // Ids and counts derive from text that redaction has changed.
      const difference = !this.#history.isRedacted && firstDifference(was?.data, is?.data);
      if (difference) return { n, reason: `Its ${was?.type} would differ.`, ...difference };
    }
  }

  #otherWork(recorded: Move, today: Move): Finding | undefined {
    const keys = new Set([...openedBy(recorded), ...openedBy(today)].map(({ key }) => key));

    for (const key of keys) {
      const [was, is] = [recorded, today].map(({ after }) => after.wanted.effects.get(key));
      if (!was || !is) return { reason: lackOf(key, was ?? is, today.after, Boolean(was)) };

      const [a, b] = [was, is].map((effect) => (this.#history.isRedacted ? masked(workOf(effect)) : workOf(effect)));
      const difference = firstDifference(a, b, this.#history.isRedacted);
      const what = isModelCall(was) ? `The request to the model in "${key}"` : `Its "${key}"`;
      if (difference) return { reason: `${what} would differ.`, ...difference };
    }
  }

  /** Both folds have today's code, so only the log can tell that the code has changed. */
  #otherThanLogged({ commit, cause, before, after }: Move): Finding | undefined {
    if (this.#history.isRedacted || cause !== commit.causes.at(-1)) return undefined;

    const keys = [...commit.changes.map(([, key]) => key), ...openedBy({ before, after }).map(({ key }) => key)];
    const disagreement = keys.map((key) => disagreementOn(after, key)).find(Boolean);
    return disagreement ? { reason: `Here ${disagreement}.` } : undefined;
  }

  #unfitCall(today: Move): Finding | undefined {
    for (const { n, tool, input, error } of this.#history.isRedacted ? [] : toolCallsEndedBy(today)) {
      const flaw = !error && schemaFlaw(tool.input, withoutNulls(input));
      if (flaw && schemaFlaw(tool.input, input))
        return { n, reason: `${tool.name} would refuse its arguments: ${flaw}` };
    }
  }
}

function isLaunch({ commit, cause, events }: Move): boolean {
  return RUN_KINDS.includes(commit.kind) && cause.command === `${commit.kind}.launch` && events.length > 0;
}

function isRecast({ cause }: Move): boolean {
  return cause.command === "agent.recast";
}

function folded(before: Image, events: BareEvent[], at: number): Pick<Move, "after" | "states"> {
  let after = before;

  const states = events.map((event) => {
    after = withEvent(after, event, at);
    return after.state;
  });
  return { after: withWanted(after), states };
}

function workOf(effect: AnyEffect): Json {
  if (isModelCall(effect)) return requestOf(effect) as Json;
  if (effect.type === "timer") return { at: effect.at };
  if (effect.type === "child") return { kind: effect.kind };
  if (effect.type === "send") return effect.command as Json;

  const input = effect.input();
  return { to: effect.to, ...(isObject(input) ? input : { input: input as Json }) };
}

/** `effect` is wanted by only one of the two. */
function lackOf(key: string, effect: AnyEffect | undefined, today: Image, wasRecorded: boolean): string {
  const isToolCall = effect?.type === "call" && effect.to.startsWith(toolSubject(""));
  const tool = isToolCall && ((effect.input() as Partial<ToolRequest>).tool ?? effect.to.slice(toolSubject("").length));
  if (!tool) return `It would ${wasRecorded ? "not" : "also"} do "${key}".`;

  if (key.endsWith(":screen")) return `${tool} would ${wasRecorded ? "no longer" : "now"} ask for approval.`;
  if (today.wanted.effects.get(`${key}:screen`)) return `${tool} would now ask for approval.`;
  return `It would ${wasRecorded ? "not" : "also"} call ${tool}, as "${key}".`;
}

function sides(...events: (BareEvent | undefined)[]): Pick<Difference, "recorded" | "today"> {
  const [recorded, today] = events.map((event) => event && `${event.type} ${JSON.stringify(event.data)}`);
  return { recorded, today };
}

/** A tool leaves out a null that its schema does not take. */
function withoutNulls(input: Json): Json {
  return isObject(input) ? Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null)) : input;
}
