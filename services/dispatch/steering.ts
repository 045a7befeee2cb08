// Commands for a run that exists, and the actor that each one goes to.

import type { z } from "zod";
import type { Sent } from "../../commands/command.ts";
import type { CommandLetter } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { answerCommands, CANCEL, fundCommands, undoingCommands } from "../../commands/run.ts";
import { parsed } from "../../commands/validation.ts";
import { budgetOf, idOf, pathOf } from "../../events/address.ts";
import type { RequestKind } from "../../events/call.ts";
import { hasTaken } from "../kernel/replay.ts";
import type { Project } from "../project/project.ts";
import { runEventsOf } from "../projections/run-events.ts";
import { unpricedIn } from "../projections/warnings.ts";
import type { Requests } from "../runs/requests.ts";
import type { Runs } from "../runs/runs.ts";
import type { DoingParts } from "../undo/doings.ts";
import { undoLetter } from "../undo/launch.ts";

export interface SteeringParts extends DoingParts {
  project: Project;
  runs: Runs;
  requests: Requests;
}

type Addressee = { id: string; kind: string };
type Answer = z.output<(typeof answerCommands)[keyof typeof answerCommands]>;

const KINDS: Record<string, RequestKind> = {
  "run.approve": "approval",
  "run.deny": "approval",
  "run.resolve": "unknown",
};

export async function steer({ to, type, id, data }: Sent, from: string, parts: SteeringParts): Promise<CommandLetter> {
  const run = await parts.runs.find(to);

  if (type === CANCEL.type) return letterTo(run, { type, id, data });
  if (type === "run.fund") return toBudget(run.id, id, parsed(fundCommands[type], data, type).maxCost, parts);

  if (type === "run.undo") {
    parsed(undoingCommands[type], data, type);
    return undoLetter(run.id, id, parts);
  }

  const answer: Answer = parsed(answerCommands[type as keyof typeof answerCommands], data, type);
  const { asker, request } = await askerOf(run, type, { request: answer.request, commandId: id }, parts);

  const { roles: holders } = parts.project.settings;
  const by = { name: from, roles: Object.keys(holders).filter((role) => holders[role]?.includes(from)) };
  return letterTo(asker, { type, id, data: { ...answer, request, by } });
}

/** An answer goes to whichever run in the tree made the request. What answers none is a message for the run itself. */
async function askerOf(
  run: Addressee,
  type: string,
  clues: { request: string | undefined; commandId: string | undefined },
  { runs, requests, log }: SteeringParts,
): Promise<{ asker: Addressee; request?: string }> {
  const kind = KINDS[type] ?? "message";
  const isLoose = kind === "message" && clues.request === undefined;

  const row = await requests.addressed(run.id, { kind, ...clues });
  if (!row && !isLoose) throw requests.noneOpen(run.id, kind);
  if (!row) return { asker: run };

  // A message that is sent again must not become the answer to a question that has been asked since.
  const isResent = isLoose && row.run !== run.id && clues.commandId && (await hasTaken(log, run.id, clues.commandId));
  if (isResent) return { asker: run };

  // A conversation takes a message whether or not it is still paused.
  const asker = await runs.find(idOf(row.run));
  return { asker, request: isLoose && asker.kind === "conversation" ? undefined : row.request };
}

/** As at the start, a cap that is chosen must hold. But a run that has reached one must be able to go on. */
async function toBudget(
  stream: string,
  id: string | undefined,
  cap: number,
  parts: SteeringParts,
): Promise<CommandLetter> {
  const { runs, log, decoder } = parts;
  const [first] = await log.read(stream, 0);
  const [unknown] = first ? runEventsOf(await decoder.read(first)).flatMap(unpricedIn) : [];

  if (unknown && !(await runs.summary(stream)).waiting.some(({ kind }) => kind === "budget")) {
    throw new Problem("refused", `The price of ${unknown} was unknown when this run began, so a cost cap cannot hold.`);
  }

  const command = { type: "budget.change", id, data: { account: pathOf(stream), cap } };
  return letterTo({ id: budgetOf(stream), kind: "budget" }, command);
}

function letterTo({ id: stream, kind }: Addressee, command: CommandLetter["command"]): CommandLetter {
  return { type: "command", stream, kind, command };
}
