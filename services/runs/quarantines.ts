import { missingHost } from "../../commands/hosting.ts";
import type { CommandLetter, Letter, Receipt, Release } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { CANCEL } from "../../commands/run.ts";
import { idOf, isWithin, parentOf, rootOf } from "../../events/address.ts";
import type { Json } from "../../events/json.ts";
import { isEnding, RUN_KINDS } from "../../events/run.ts";
import { commitsIn } from "../history/history.ts";
import { lettersTo, type Ports } from "../kernel/host.ts";
import type { Kernel } from "../kernel/kernel.ts";
import { replay } from "../kernel/replay.ts";

/** One actor of a tree, as its last commit left it. */
interface Member {
  stream: string;
  kind: string;
  state: Json;
  isHeld: boolean;
}

type Parts = Pick<Ports, "log" | "bus" | "decoder" | "actors"> & { kernel: Kernel };

/** Ends each quarantine at or below `top`. It rejects at the first that cannot end that way. */
export async function releaseAll(top: string, how: Release, from: string, parts: Parts): Promise<Receipt> {
  const tree = await membersOf(rootOf(top), parts);
  const held = tree.filter(({ stream, isHeld }) => isHeld && (how === "abandon" || isWithin(stream, top)));
  if (held.length === 0) throw new Problem("refused", `Nothing in "${idOf(top)}" is quarantined.`);

  parts.kernel.drive(rootOf(top));
  if (how === "abandon") await cancelTheRest(tree, from, parts);

  const receipts: Receipt[] = [];
  for (const { stream, kind } of held) {
    // A cancel that could not reach it joins the same commit, before it can start anything.
    const isCancelled = tree.some((above) => isWithin(stream, above.stream) && above.state === "cancelling");
    const command = isCancelled && how !== "abandon" ? CANCEL : undefined;

    receipts.push(await post({ type: "release", stream, kind, how, command, from }, parts));
  }
  return receipts.at(-1) as Receipt;
}

/** A parent would try an abandoned child's work again, without knowing what it had done. So the whole run stops. */
async function cancelTheRest(tree: Member[], from: string, parts: Parts): Promise<void> {
  const able = tree.filter(({ kind, state, isHeld }) => RUN_KINDS.includes(kind) && !isEnding(state) && !isHeld);
  const streams = new Set(able.map(({ stream }) => stream));

  for (const { stream, kind, state } of able) {
    if (state === "cancelling" || streams.has(parentOf(stream) ?? "")) continue;
    await post({ type: "command", stream, kind, command: CANCEL, from } satisfies CommandLetter, parts);
  }
}

/** Parents come first. */
async function membersOf(root: string, parts: Parts): Promise<Member[]> {
  const members = new Map<string, Member>();

  for await (const { stream, kind, state, events } of commitsIn(root, parts.log)) {
    const mark = events.findLast(({ type }) => type.startsWith("actor."));
    const isHeld = mark ? mark.type === "actor.quarantined" : (members.get(stream)?.isHeld ?? false);
    members.set(stream, { stream, kind, state, isHeld });
  }

  // The log says nothing of an actor that no host has tried to move since its code changed.
  for (const member of members.values()) {
    const mayBeAtOdds = !member.isHeld && !isEnding(member.state) && parts.actors.has(member.kind);
    if (mayBeAtOdds) member.isHeld = (await replay(parts, member.stream))?.defect !== undefined;
  }
  return [...members.values()];
}

async function post(letter: Letter, { bus }: Parts): Promise<Receipt> {
  if (!bus.isServed(lettersTo(letter.kind))) throw new Problem("unavailable", missingHost(letter.kind));
  return bus.request(lettersTo(letter.kind), letter);
}
