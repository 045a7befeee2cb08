import type { Receipt } from "../../commands/letter.ts";
import { pathOf } from "../../events/address.ts";
import type { Host } from "./host.ts";
import type { Image } from "./image.ts";
import type { Input } from "./inputs.ts";

/** For an input that has been taken. A stream that is still empty has no image. It throws if `answer` does. */
export function receiptFor({ actors, clock }: Host, stream: string, image: Image | undefined, input: Input): Receipt {
  const latest = { stream, version: image?.version ?? 0, position: image?.position ?? "" };
  if (input.type !== "command") return latest;

  const { type, id, data } = input.command;
  const receipt = (id !== undefined && image?.commands.get(id)?.receipt) || latest;

  const actor = actors.get(input.kind);
  if (!actor?.answer) return receipt;

  const command = { type, data: actor.commands[type]?.parse(data) };
  const moment = { now: clock.now(), path: pathOf(stream) };
  return { ...receipt, answer: actor.answer(image?.state ?? actor.fold.initial, command, moment) };
}
