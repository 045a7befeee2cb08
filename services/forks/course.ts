// From what was asked to what will be done: where a fork begins, whom it changes, and what its asker should know.
import { revised, revisionFor } from "../../actors/agent/recast.ts";
import type { ForkRequest } from "../../commands/fork.ts";
import { Problem } from "../../commands/problem.ts";
import { idOf } from "../../events/address.ts";
import type { AgentDefinition } from "../../events/definitions.ts";
import { messageOf } from "../../events/failure.ts";
import { isObject, type JsonObject } from "../../events/json.ts";
import type { CastingParts } from "../dispatch/casting.ts";
import { agentsIn, forkIn } from "../history/agents.ts";
import { checkEventNumber, type History } from "../history/history.ts";
import { movesIn, type Readers } from "../history/moves.ts";
import { type Culprit, culpritIn } from "./blame.ts";
import { type Cut, cutOf } from "./cut.ts";
import { Edits } from "./edits.ts";
import { checkHasWorkLeft } from "./futility.ts";
import { mayHaveTakenEffect } from "./originals.ts";
import { lastStartOf, placeFor, placeText } from "./place.ts";
import { agentFor, type Change, retold } from "./recasting.ts";
import { type Beat, hasFailed, lastIn, type Story, storyOf } from "./story.ts";

type Parts = CastingParts & Readers;

export interface Course {
  at: number;
  cut: Cut;
  change: Change | undefined;
  notes: string[];
}

/** It rejects with a `Problem` if there is no such place, or if the change could have no effect. */
export async function courseOf(asked: ForkRequest, history: History, parts: Parts): Promise<Course> {
  if (asked.at !== undefined) checkEventNumber(history, asked.at);

  const story = storyOf(history, parts);
  const culprit = asked.at === undefined ? culpritOf(story, history, asked) : undefined;
  const event = culprit?.failure ?? (story[(asked.at as number) - 1] as Beat);

  const edits = await editsSince(history, asked, parts);
  const { change, notes } = await changeFor(asked, event, history, edits, parts);

  const agent = asked.agent ?? change?.agent;
  const place = culprit ? placeFor(story, culprit, asked, mayGoOn(change, culprit) ? undefined : agent) : event;
  const cut = cutOf(history, { ...asked, at: place.n }, parts);

  // Other words or another result may give an agent work that it did not have.
  if (asked.message === undefined && asked.result === undefined && (change || asked.model !== undefined)) {
    checkHasWorkLeft(story, change?.agent, { at: place.n, kept: cut.kept.length });
  }

  return {
    at: place.n,
    cut,
    change,
    notes: [
      ...(culprit ? [`The fork begins at ${placeText(place)}.`] : []),
      ...notes,
      ...untakenEdits(edits, story, agent),
      ...untakenModel(edits, asked, culprit),
      ...lentFailures(asked, story, cut),
    ],
  };
}

function culpritOf(story: Story, { top }: History, { agent }: ForkRequest): Culprit {
  if (hasFailed(lastIn(story, top)?.state)) return culpritIn(story, top);

  const start = agent !== undefined && lastStartOf(story, agent, story.length);
  const remedy = start
    ? `Name the event to fork at, such as ${placeText(start)}.`
    : `Name the event to fork at, by the number that this prints: troupe events ${idOf(top)}`;
  throw new Problem("invalid", `Run "${idOf(top)}" has not failed, so there is no failure to fork before. ${remedy}`);
}

/** Other limits do not spoil what an agent has done, so that need not be paid for again. */
function mayGoOn(change: Change | undefined, { failure }: Culprit): boolean {
  if (!change || change.agent !== failure.agent?.name) return false;
  return Object.keys(change.revision).every((field) => /^(limits|until)\./.test(field));
}

function isRetold({ prompt, instructions }: ForkRequest): boolean {
  return (prompt ?? instructions) !== undefined;
}

/** Files that cannot be read stop only a fork that asks for them. Any other is told why. */
async function editsSince(history: History, asked: ForkRequest, parts: Parts): Promise<Edits | string> {
  const [{ given, events } = {}] = movesIn(history, parts);
  const launch: JsonObject = { ...events?.[0]?.data, ...(isObject(given) ? given : {}) };

  return Edits.since(history, launch, parts.project).catch((error: unknown) => {
    if (asked.agent !== undefined && !isRetold(asked)) throw error;
    return messageOf(error);
  });
}

async function changeFor(
  asked: ForkRequest,
  event: Beat,
  history: History,
  edits: Edits | string,
  parts: Parts,
): Promise<{ change?: Change; notes: string[] }> {
  if (isRetold(asked)) {
    const agent = agentFor(asked, history, event);
    const revision = await retold(agent, asked, parts);

    if (revision.instructions === instructionsOf(agent, history)) {
      checkChangesMore(asked, [`Those are the instructions that ${agent} had, so nothing would change.`]);
    }
    return { change: { agent, revision }, notes: [] };
  }

  // Whoever has edited the agent that failed, and forks the failure, means the edit.
  const isNamed = asked.agent !== undefined;
  const isImplied = asked.at === undefined && asked.result === undefined && event.agent !== undefined;
  if (typeof edits === "string" || !(isNamed || isImplied)) return { notes: [] };

  const agent = agentFor(asked, history, event);
  const { revision, left } = edits.of(agent, isNamed);
  const fields = Object.keys(revision).filter((field) => field !== "prompt");

  if (fields.length > 0) {
    return { change: { agent, revision }, notes: [`${agent} takes from the files: ${fields.join(", ")}.`, ...left] };
  }
  if (!isNamed) return { notes: [] };

  checkChangesMore(asked, [`The files have nothing new that ${agent} could take, so nothing would change.`, ...left]);
  return { notes: left };
}

function instructionsOf(name: string, history: History): string {
  const first = agentsIn(history).find((agent) => agent.name === name) as AgentDefinition;
  return revised(first, revisionFor(name, forkIn(history)?.recast?.agents)).instructions;
}

function checkChangesMore({ model, message, result, maxCost, calls }: ForkRequest, sentences: string[]): void {
  const changesMore = calls === "repeat" || [model, message, result, maxCost].some((each) => each !== undefined);
  if (!changesMore) throw new Problem("invalid", sentences.join(" "));
}

/** `handled` is the agent that has been spoken of already. */
function untakenEdits(edits: Edits | string, story: Story, handled: string | undefined): string[] {
  if (typeof edits === "string") return [`The fork keeps its definitions, since today's cannot be read. ${edits}`];

  const names = new Set(story.flatMap(({ agent }) => (agent?.name && agent.name !== handled ? agent.name : [])));
  const ofAgents = [...names].flatMap((name) => {
    const { revision, left } = edits.of(name);
    if (Object.keys(revision).length === 0) return left;
    return `${name} has been edited since, and the fork keeps it as it was. For the edit, add --agent ${name}.`;
  });

  const ofSteps = edits.hasOtherSteps ? ["The workflow has been edited since, and a fork keeps it as it was."] : [];
  return [...ofSteps, ...ofAgents];
}

/** Whoever names an agent is told of its model with its other edits. */
function untakenModel(edits: Edits | string, { model, agent }: ForkRequest, culprit: Culprit | undefined): string[] {
  const failed = culprit?.failure.agent;
  return typeof edits === "string" || !failed || (model ?? agent) !== undefined ? [] : edits.otherModelOf(failed);
}

function lentFailures({ calls }: ForkRequest, story: Story, { kept }: Cut): string[] {
  const isLent = ({ commit, data: { error, trail }, type }: Beat): boolean =>
    commit >= kept.length &&
    /^(agent\.tool|workflow\.(step|try))\.(failed|bypassed)$/.test(type) &&
    !trail &&
    isObject(error) &&
    mayHaveTakenEffect(String(error.code));

  const failure = calls === "repeat" ? undefined : story.find(isLent);
  if (!failure) return [];

  const cause = `The call that failed at ${placeText(failure)} may have taken effect.`;
  return [
    `${cause} Unless it only reads, that failure comes from the record, and --calls repeat makes the call again.`,
  ];
}
