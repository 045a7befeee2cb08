import { isProblem, Problem } from "../../../commands/problem.ts";
import type { SendOptions } from "../../../commands/reply.ts";
import type { Run } from "../../runs/run.ts";
import type { ConversationOptions, Troupe } from "../../system/troupe.ts";
import { type DriveOptions, drive } from "../drive.ts";
import { Feeder } from "../feeder.ts";
import { Composer } from "../terminal/composer.ts";
import { EXIT, say } from "../terminal/output.ts";

type Options = DriveOptions & Omit<ConversationOptions, "message">;

/** At a terminal, the prompter asks for each further message. From a pipe, each line is one. */
export async function chat(words: string[], { json, detach, ...options }: Options): Promise<number> {
  const isTyped = process.stdin.isTTY;
  const given = words.length > 0 ? words.join(" ") : undefined;
  const feeder = isTyped || given !== undefined ? undefined : new Feeder({ prints: !json });
  if (feeder && detach) throw new Problem("invalid", 'With --detach, give one message: troupe chat --detach "MESSAGE"');

  async function firstMessage(signal: AbortSignal | undefined): Promise<string> {
    if (isTyped && given === undefined) say("What would you like to do? Ctrl-D leaves, and the conversation is kept.");

    const message = given ?? (await (feeder ? feeder.next(signal) : new Composer().read(signal)));

    // The signal's own reason would be taken for a start that was cut short.
    if (signal?.aborted) throw new DOMException("Nothing was started.", "AbortError");
    if (message === undefined) throw new Problem("invalid", 'Say what to do: troupe chat "MESSAGE"');
    return message;
  }

  async function open(troupe: Troupe, sending: SendOptions): Promise<Run> {
    const known = await existing(troupe, options.id);
    if (known) return given === undefined ? troupe.resume(known) : troupe.resumeFlow(known, given);

    return troupe.startFlow({ ...options, message: await firstMessage(sending.signal) }, sending);
  }

  return drive({ json, detach, feeder }, open).catch((error: unknown) => {
    if (error instanceof Error && error.name === "AbortError") return EXIT.interrupted;
    throw error;
  });
}

async function existing(troupe: Troupe, id: string | undefined): Promise<string | undefined> {
  if (id === undefined) return undefined;

  try {
    const { kind } = await (await troupe.find(id)).summary();
    if (kind !== "conversation")
      throw new Problem("refused", `"${id}" names a run that is not a conversation. Choose a new id.`);
    return id;
  } catch (error) {
    if (!isProblem(error, "not_found")) throw error;
  }
}
