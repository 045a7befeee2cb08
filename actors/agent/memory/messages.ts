// How what an agent is told changes what it remembers.
import { memoriesBrief } from "../../runs/memory.ts";
import type { Busy, On, Update } from "../context.ts";
import { append } from "../transcript.ts";

export function start({ event: { data, at } }: On<"agent.started">): Update {
  const { definition, policy, path = "", stays } = data;
  return { definition, policy, path, stays, startedAt: at };
}

export function queue({ context, event }: On<"message.queued">): Update {
  return { inbox: [...context.inbox, event.data.text] };
}

export function hear({ context, event: { data } }: On<"agent.message.received">): Update {
  const { task, heard, inbox, turn, corrections, repeats } = context;
  const transcript = append(context.transcript, { role: "user", text: data.text, images: data.images }, turn);

  if (data.from === "check") return { transcript };
  if (data.from === "troupe") return { transcript, corrections: corrections + 1, isWarned: repeats > 0 };
  if (task === undefined) return { transcript, task: data.text };

  const told = { heard: [...heard, data.text], inbox: inbox.slice(1), turnsBefore: turn, refusal: undefined };
  return { ...AFRESH, ...told, transcript };
}

export function remind({ context: { transcript, turn }, event }: On<"agent.recalled">): Update {
  const text = memoriesBrief(event.data.memories);
  return { hasRecalled: true, transcript: text ? append(transcript, { role: "user", text }, turn) : transcript };
}

/** It had answered all that it was asked, so its time starts again. */
export function wake(on: On<"agent.message.received">): Update {
  return { ...hear(on), startedAt: on.event.at, waited: 0 };
}

export function stop(interrupted: Busy | undefined): (on: On<"cancel.requested">) => Update {
  return ({ event }) => ({ interrupted, isOverdue: event.data.isOverdue });
}

/** Whatever the model was doing wrong, it now has something new to go on. */
export const AFRESH: Update = { corrections: 0, recent: [], repeats: 0, isWarned: false };
