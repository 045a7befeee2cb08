import { createInterface } from "node:readline";
import { isProblem, Problem } from "../../../commands/problem.ts";
import type { SendOptions } from "../../cluster/sender.ts";
import type { Run } from "../../runs/run.ts";
import type { FlowOptions, Troupe } from "../../system/troupe.ts";
import { type DriveOptions, drive } from "../drive.ts";
import { readMessage } from "../terminal/input.ts";
import { EXIT, print, say } from "../terminal/output.ts";
import { replyIn } from "../terminal/summary.ts";

type Options = DriveOptions & Omit<FlowOptions, "message">;
type Messages = AsyncGenerator<string>;

/** At a terminal, the prompter asks for each further message. From a pipe, each line is one. */
export async function chat(words: string[], { json, detach, ...options }: Options): Promise<number> {
  const isTyped = process.stdin.isTTY;
  const given = words.length > 0 ? words.join(" ") : undefined;
  const piped = isTyped || given !== undefined ? undefined : linesOfInput();

  async function firstMessage(signal: AbortSignal | undefined): Promise<string> {
    if (isTyped && given === undefined) say("What would you like to do? Ctrl-D leaves, and the conversation is kept.");

    const message = given ?? (piped ? (await piped.next()).value : await readMessage(signal));
    if (message === undefined) throw new Problem("invalid", 'Say what to do: troupe chat "MESSAGE"');
    return message;
  }

  async function open(troupe: Troupe, sending: SendOptions): Promise<Run> {
    const known = await existing(troupe, options.id);
    if (known && given !== undefined) return troupe.resumeFlow(known, given);

    const run = known
      ? await troupe.resume(known)
      : await troupe.startFlow({ ...options, message: await firstMessage(sending.signal) }, sending);

    if (piped) await feed(run, piped, { signal: sending.signal, prints: !json, isNew: !known });
    return run;
  }

  return drive({ json, detach }, open).catch((error: unknown) => {
    if (error instanceof Error && error.name === "AbortError") return EXIT.interrupted;
    throw error;
  });
}

async function existing(troupe: Troupe, id: string | undefined): Promise<string | undefined> {
  if (id === undefined) return undefined;

  try {
    const { kind } = await (await troupe.find(id)).summary();
    if (kind !== "conversation") throw new Problem("refused", `"${id}" names another ${kind}. Choose a new id.`);
    return id;
  } catch (error) {
    if (!isProblem(error, "not_found")) throw error;
  }
}

/** Each message waits for the reply to the one before. */
async function feed(
  run: Run,
  messages: Messages,
  { signal, prints, isNew }: { signal?: AbortSignal; prints: boolean; isNew: boolean },
): Promise<void> {
  let isUnread = isNew;

  for await (const message of messages) {
    const reply = replyIn(await run.result({ signal }));
    if (reply === undefined) return say("The conversation is not waiting for a message, so the rest were not sent.");

    if (prints && isUnread) print(`${reply}\n`);
    isUnread = true;
    await run.say(message);
  }
}

async function* linesOfInput(): Messages {
  for await (const line of createInterface({ input: process.stdin })) if (line.trim() !== "") yield line;
}
