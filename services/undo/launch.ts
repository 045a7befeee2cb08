// Each undo of a run is a run of its own: RUN-undo, and RUN-undo-2 for what that one had to leave.
import type { CommandLetter } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { escapeName, idOf } from "../../events/address.ts";
import type { Doing, UndoEvent } from "../../events/undo.ts";
import { digest } from "../kernel/codec.ts";
import { commitsOf, hasTaken } from "../kernel/replay.ts";
import type { Project } from "../project/project.ts";
import type { Runs } from "../runs/runs.ts";
import { hasEnded } from "../runs/summary.ts";
import { type DoingParts, doingsOf } from "./doings.ts";

/** Leaves room for the suffix within an id's limit. */
const LONGEST_STEM = 170;

interface Parts extends DoingParts {
  project: Project;
  runs: Runs;
}

export async function undoLetter(stream: string, id: string | undefined, parts: Parts): Promise<CommandLetter> {
  const { project, runs, log } = parts;
  await checkUndoable(stream, runs);

  const run = idOf(stream);
  const { next, undone } = await earlierUndos(run, id, parts);
  const doings = (await doingsOf(stream, parts))
    .filter(({ key }) => !undone.has(key))
    .map((doing) => ({ ...doing, obstacle: doing.obstacle ?? obstacleTo(doing, project) }))
    .reverse();

  const tools = project.tools.all.filter(({ name }) => doings.some(({ tool }) => tool === name));
  const policy = { allow: [], hasWebhook: project.settings.webhook !== undefined || undefined };
  const command = { type: "undo.launch", id, data: { run, doings, tools, policy } };

  const [first] = await log.read(stream, 0);
  return { type: "command", stream: next, kind: "undo", command, origin: { subject: first?.origin?.subject } };
}

/** Only a whole run is undone, or a child's calls could be taken back twice. */
async function checkUndoable(stream: string, runs: Runs): Promise<void> {
  const id = idOf(stream);
  const [summary, parent] = [await runs.summary(stream), await runs.parentOf(stream)];

  const obstacle =
    (summary.kind === "undo" && `"${id}" is itself an undo, and cannot be taken back.`) ||
    (parent && `"${id}" is part of run "${idOf(parent)}". Undo that as a whole.`) ||
    (!hasEnded(summary) && `Run "${id}" has not ended. Let it finish, or cancel it, and then undo it.`);
  if (obstacle) throw new Problem("refused", obstacle);
}

/** The first undo that has not failed or been cancelled, and the keys of what those before it took back. */
async function earlierUndos(
  run: string,
  commandId: string | undefined,
  parts: Parts,
): Promise<{ next: string; undone: Set<string> }> {
  const stem = run.length > LONGEST_STEM ? `${run.slice(0, LONGEST_STEM).toWellFormed()}-${digest(run, 8)}` : run;
  const undone = new Set<string>();

  for (let count = 1; ; count++) {
    const next = escapeName(count === 1 ? `${stem}-undo` : `${stem}-undo-${count}`);
    const events = await eventsOf(next, parts);
    const [first, last] = [events[0], events.at(-1)];

    if (!first) return { next, undone };
    // A user may have given another run this very name.
    if (first.type !== "undo.started" || first.data.run !== run) continue;

    const isSpent = last?.type === "undo.failed" || last?.type === "undo.cancelled";
    if (!isSpent || (commandId !== undefined && (await hasTaken(parts.log, next, commandId)))) return { next, undone };

    for (const { type, data } of events) if (type === "undo.call.completed") undone.add(data.key);
  }
}

async function eventsOf(stream: string, { log, decoder }: Parts): Promise<UndoEvent[]> {
  const events: UndoEvent[] = [];
  for await (const commit of commitsOf(log, stream))
    events.push(...((await decoder.read(commit)).events as UndoEvent[]));
  return events;
}

function obstacleTo({ tool: name }: Doing, { tools }: Project): string | undefined {
  const tool = tools.all.find((each) => each.name === name);
  if (!tool) return `The tool ${name} is no longer in this project.`;
  return tool.hasUndo ? undefined : `The tool ${name} has no way to undo a call.`;
}
