// Prints the events of one run and its children, in order and once each, from the first until the run ends.
//
//   node subscriber.mjs refund-9
import { connect } from "nats";

// The client ignores a login in the address.
const { host, username, password } = new URL(process.env.TROUPE_BUS ?? "nats://127.0.0.1:4222");
const login = password ? { user: decodeURIComponent(username), pass: decodeURIComponent(password) } : {};
const server = { servers: host, ...login };

const ENDING = /^(agent|workflow|orchestrator)\.(completed|failed|rejected|cancelled)$/;

const [run] = process.argv.slice(2);
if (!run) {
  console.error("Usage: node subscriber.mjs RUN");
  process.exit(2);
}

/** An id in a subject. Letters, digits, `-` and `_` stand as they are. Each other byte of the UTF-8 is `%XX`. */
function token(id) {
  return id.replace(/[^\w-]+/g, (text) => Buffer.from(text).toString("hex").toUpperCase().replace(/../g, "%$&"));
}

/** Reads from the start, for as long as one connection lasts. Sequence numbers mean nothing after a wipe. */
async function* stored() {
  const nats = await connect({ ...server, reconnect: false });

  try {
    const filterSubjects = `troupe.evt.${token(run)}.>`;
    const consumer = await nats.jetstream().consumers.get("TROUPE_EVENTS", { filterSubjects });
    const messages = await consumer.consume();
    nats.closed().then(() => messages.stop(new Error("the connection was lost")));

    // The stream keeps whatever anyone publishes on its subjects. Troupe's own messages have an id.
    for await (const message of messages) if (message.headers?.has("Nats-Msg-Id")) yield message.json();
  } finally {
    await nats.close();
  }
}

/** Goes on through any outage. Positions are the log's own, so they hold even when the hosts refill the stream. */
async function* events() {
  let seen = "";

  for (;;) {
    try {
      for await (const event of stored()) {
        // An actor of another kind may have the same id, and so the same subjects.
        if (event.position <= seen || event.correlationId !== run) continue;
        seen = event.position;
        yield event;
      }
    } catch (error) {
      console.error(`Trying again: ${error.message}`);
    }
    await new Promise((resolve) => setTimeout(resolve, 500));
  }
}

for await (const event of events()) {
  console.log(JSON.stringify(event));

  // A child's stream is PARENT/KEY, and its ending is not the run's.
  if (ENDING.test(event.type) && !event.stream.includes("/")) break;
}
