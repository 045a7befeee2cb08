// A run as it stood at each of its events.
import type { AnyMachineSnapshot } from "xstate";
import { Table } from "../../actors/table.ts";
import type { ModelCall, ModelRequest } from "../../commands/model.ts";
import { providerSubject } from "../../commands/provider.ts";
import type { Logged } from "../../events/commit.ts";
import { type Envelope, envelopesOf } from "../../events/envelope.ts";
import type { Json } from "../../events/json.ts";
import type { AnyEffect } from "../kernel/wanted.ts";
import { checkEventNumber, type History } from "./history.ts";
import { lastOf, type Move, movesIn, openedBy, type Readers } from "./moves.ts";

/** An event, and the statechart's value after it, for the actor that it befell. */
export interface Frame extends Envelope {
  n: number;
  state: Json;
}

export interface Still extends Frame {
  context: Json;
  /** The last that this agent had sent to a model, and the event that sent it. */
  request: ModelRequest | null;
  requestedAt: number | null;
}

export function* framesIn(history: History, readers: Readers): Generator<Frame> {
  let sealed: { commit?: Logged; first: number; envelopes: Envelope[] } = { first: 0, envelopes: [] };

  for (const { commit, first, events, states } of movesIn(history, readers)) {
    if (commit !== sealed.commit) sealed = { commit, first, envelopes: envelopesOf(commit) };

    for (const [index, { data }] of events.entries()) {
      const n = first + index;
      yield { n, ...(sealed.envelopes[n - sealed.first] as Envelope), data, state: states[index]?.value };
    }
  }
}

export function stillAt(n: number, history: History, readers: Readers): Still {
  checkEventNumber(history, n);
  const asked = new Map<string, { at: number; call: AnyEffect }>();

  for (const move of movesIn(history, readers)) {
    const { stream } = move.commit;
    const call = openedBy(move).find(isModelCall);
    if (call && (lastOf(move) <= n || !asked.has(stream))) asked.set(stream, { at: lastOf(move), call });
    if (lastOf(move) < n) continue;

    const { at = null, call: latest } = asked.get(stream) ?? {};
    return { ...frameOf(move, n), request: latest ? requestOf(latest) : null, requestedAt: at };
  }
  throw new Error(`event ${n} has no cause`);
}

export function isModelCall(effect: AnyEffect): boolean {
  return effect.type === "call" && effect.to.startsWith(providerSubject(""));
}

export function requestOf(modelCall: AnyEffect): ModelRequest {
  return (modelCall as { input(): ModelCall }).input().request;
}

function frameOf({ commit, cause, first, events, states }: Move, n: number): Frame & { context: Json } {
  const earlier = commit.causes.slice(0, commit.causes.indexOf(cause)).reduce((sum, each) => sum + each.events, 0);
  const envelope = envelopesOf(commit)[earlier + n - first] as Envelope;
  const { value, context } = states[n - first] as AnyMachineSnapshot;

  return { n, ...envelope, ...events[n - first], state: value, context: plain(context) };
}

/** A transcript is a chain as deep as it is long, and the request shows it better. */
function plain(context: unknown): Json {
  const text = JSON.stringify(context ?? null, (field, value) => {
    if (field === "transcript") return undefined;
    return value instanceof Table || value instanceof Map ? Object.fromEntries(value.entries()) : value;
  });
  return JSON.parse(text);
}
