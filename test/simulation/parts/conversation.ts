import assert from "node:assert/strict";
import { isEnding } from "../../../events/run.ts";
import type { Client } from "../client.ts";
import { GOODBYE } from "../model.ts";
import type { Part } from "./part.ts";

const CHAT = "chat";
const NOTES = ["note-1", "note-2"];

export const conversation: Part = {
  name: "conversation",
  weight: 2,

  play: (client) =>
    Promise.all([
      client.run({ type: "conversation.start", to: CHAT, data: { agent: "talker", message: "Hello" } }),
      talk(client),
    ]),

  /** The Coder hears each message once and in order, and each of its answers reaches the user once. */
  check({ world: { journal, cancelled } }) {
    const texts = journal.events("agent.message.received", `${CHAT}/coder`).map(({ data }) => data.text);
    const notes = texts.join().match(/note-\d/g) ?? [];
    assert.deepEqual(notes, cancelled.has(CHAT) ? NOTES.slice(0, notes.length) : NOTES, "what the Coder heard");
    if (cancelled.has(CHAT)) return;

    const answers = journal.events("agent.message.processed", `${CHAT}/coder`);
    assert.equal(journal.events("conversation.replied", CHAT).length, answers.length, "the replies");
  },
};

/** Each note follows the receipt of the one before, and may cross with any reply. Goodbyes go on until one is refused. */
async function talk(client: Client) {
  const { journal } = client.world;
  const say = (text: string) => client.offer({ type: "run.say", to: CHAT, data: { text } });

  await journal.until(() => journal.latest.has(CHAT));
  for (const text of NOTES) await client.pause(2000).then(() => say(text));

  for (;;) {
    await journal.until(() => journal.stateOf(CHAT) === "paused" || isEnding(journal.stateOf(CHAT)));
    if (await say(GOODBYE)) return;
  }
}
