// Prints the events of one run and its children, in order and once each, from the first until the run ends.
//
//   node subscriber.mjs refund-9
import { connect } from "nats";

// The client ignores a login in the address.
const { host, username, password } = new URL(process.env.TROUPE_BUS ?? "nats://127.0.0.1:4222");
const login = password ? { user: decodeURIComponent(username), pass: decodeURIComponent(password) } : {};
const server = { servers: host, ...login };

const ENDING = /^((agent|workflow|orchestrator)\.(completed|failed|rejected|cancelled)|actor\.erased)$/;
const NO_MESSAGE = 10037;

const [run] = process.argv.slice(2);
if (!run) {
  console.error("Usage: node subscriber.mjs RUN");
  process.exit(2);
}

/** An id in a subject. Letters, digits, `-` and `_` stand as they are. Each other byte of the UTF-8 is `%XX`. */
function token(id) {
  return id.replace(/[^\w-]+/g, (text) => Buffer.from(text).toString("hex").toUpperCase().replace(/../g, "%$&"));
}

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** On a server with Troupe's roles, a role reaches JetStream under a prefix. */
function prefixOn(nats) {
  return nats.request("troupe.js.INFO").then(
    () => "troupe.js",
    () => "$JS.API",
  );
}

/** Reads from the start, for as long as one connection lasts. Sequence numbers mean nothing after a wipe. */
async function* stored() {
  const nats = await connect({ ...server, reconnect: false });

  try {
    // A role may make no consumer, so it asks for each message in turn.
    const { streams } = await nats.jetstreamManager({ apiPrefix: await prefixOn(nats) });

    for (let seq = 1; ; ) {
      const query = { seq, next_by_subj: `troupe.evt.${token(run)}.>` };
      const message = await streams.getMessage("TROUPE_EVENTS", query).catch((error) => {
        if (error.api_error?.err_code !== NO_MESSAGE) throw error;
      });

      if (message) seq = message.seq + 1;
      else await pause(200);

      // The stream keeps whatever anyone publishes on its subjects. Troupe's own messages have an id.
      if (message?.header?.has("Nats-Msg-Id")) yield message.json();
    }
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
    await pause(500);
  }
}

for await (const event of events()) {
  console.log(JSON.stringify(event));

  // A child's stream is PARENT/KEY, and its ending is not the run's.
  if (ENDING.test(event.type) && !event.stream.includes("/")) break;
}
