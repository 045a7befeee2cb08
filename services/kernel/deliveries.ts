import type { Command } from "../../commands/command.ts";
import { failed, type Letter, type Outcome } from "../../commands/letter.ts";
import { isFinal } from "../../commands/problem.ts";
import { childOf, parentOf, pathOf, rootOf } from "../../events/address.ts";
import type { Json } from "../../events/json.ts";
import { digest } from "./codec.ts";
import { COMMANDS, type Host, lettersTo } from "./host.ts";
import type { Image } from "./image.ts";
import type { News } from "./inputs.ts";
import type { Entry } from "./ledger.ts";

/** The same for every attempt and on every host. A copy of the run under another root gets its own. */
export function idempotencyKey({ stream, birth }: Pick<Image, "stream" | "birth">, identity: string): string {
  return digest(JSON.stringify([stream, birth, identity]), 32);
}

/**
 * Carries one pending command or report to its actor, and says how that went. It needs no claim, because the
 * receiver's log drops a repeat. It throws if it should be tried again.
 */
export async function deliver(host: Host, image: Image, entry: Entry): Promise<News> {
  const { key, opened, stopped } = entry;
  const effect = image.wanted.effects.get(key);

  try {
    if (effect?.type === "send") {
      const command = { ...effect.command, id: idempotencyKey(image, `${key}@${opened}`) };
      const receipt = await send(host, image.stream, command, effect.kind);
      return { type: "result", key, opened, outcome: { status: "done", value: receipt } };
    }

    const letter = letterFor(image, entry);
    await host.bus.request(lettersTo(letter.kind), letter, { signal: host.draining });
    return { type: "delivered", key, opened, stopped };
  } catch (error) {
    if (entry.type === "report" || !isFinal(error)) throw error;

    if (effect?.type === "send" && !effect.kind)
      host.logger.warn({ stream: image.stream, error }, "a command was refused");

    // A child that refuses to stop has ended, or is ending, and will report.
    if (stopped) return { type: "delivered", key, opened, stopped };
    return { type: "result", key, opened, outcome: failed(error.code, error.message) };
  }
}

function send({ bus }: Host, from: string, command: Command & { id: string }, kind: string | undefined): Promise<Json> {
  if (kind === undefined) return bus.request(COMMANDS, { command, from });

  const { to, type, id, data } = command;
  const letter: Letter = {
    type: "command",
    stream: relativeTo(from, to),
    kind,
    command: { type, id, data },
    from: pathOf(from),
  };
  return bus.request(lettersTo(kind), letter);
}

function relativeTo(stream: string, to: string): string {
  if (to === "..") return parentOf(stream) ?? stream;
  return to.startsWith("./") ? childOf(stream, to.slice(2)) : rootOf(stream) + to;
}

/** A command for a child waits until the child has taken its start. */
export function isHeldBack({ wanted, ledger }: Image, { key }: Entry): boolean {
  const effect = wanted.effects.get(key);
  const to = effect?.type === "send" && effect.kind !== undefined ? effect.command.to : "";
  return to.startsWith("./") && ledger.pending.get(to.slice(2)) !== undefined;
}

function letterFor({ stream, actor, origin, state, wanted }: Image, { key, opened, stopped }: Entry): Letter {
  const effect = wanted.effects.get(key);

  if (effect?.type === "child") {
    const id = `${pathOf(stream)}#${key}@${opened}`;

    return {
      type: "command",
      stream: childOf(stream, key),
      kind: effect.kind,
      command: stopped && effect.stop ? { ...effect.stop, id: `${id}:stop` } : { ...effect.start(), id },
      from: "parent",
      origin: { ...origin, parent: { kind: actor.kind, key, opened } },
    };
  }

  const parent = parentOf(stream);
  if (!origin.parent || parent === undefined) throw new Error(`"${key}" of "${stream}" has nowhere to go`);

  const outcome: Outcome = { status: "done", value: (state.output ?? null) as Json };
  return { type: "result", stream: parent, ...origin.parent, outcome };
}
