// Sends one command to a Troupe cluster, and prints its receipt.
//
//   node publisher.mjs workflow.start refund-9 '{"workflow": "refund", "input": {"order": "9"}}'
//   node publisher.mjs run.approve refund-9
import { connect, ErrorCode } from "nats";

// The client ignores a login in the address.
const { host, username, password } = new URL(process.env.TROUPE_BUS ?? "nats://127.0.0.1:4222");
const login = password ? { user: decodeURIComponent(username), pass: decodeURIComponent(password) } : {};
const server = { servers: host, ...login };

/** A host answers `queued` after two seconds, so this must be longer. */
const TIMEOUT = 5000;
const LONGEST_PAUSE = 10_000;

const SILENCES = { [ErrorCode.Timeout]: "No answer came.", [ErrorCode.NoResponders]: "No host is listening." };

const [type, to, data = "{}", id = crypto.randomUUID()] = process.argv.slice(2);
if (!to) {
  console.error("Usage: node publisher.mjs TYPE TO [DATA] [COMMAND_ID]");
  process.exit(2);
}

// A command takes effect once, however often its id is sent. So when in doubt, send it again.
const command = JSON.stringify({ id, to, data: JSON.parse(data) });
const nats = await connect({ ...server, maxReconnectAttempts: -1 });

async function ask() {
  try {
    return (await nats.request(`troupe.cmd.${type}`, command, { timeout: TIMEOUT })).json();
  } catch (error) {
    if (!SILENCES[error.code]) throw error;
    return { status: "unanswered", reason: SILENCES[error.code] };
  }
}

function isFinal({ status, errorCode }) {
  return status === "committed" || (status === "refused" && !["unavailable", "busy"].includes(errorCode));
}

let reply = await ask();

for (let pause = 250; !isFinal(reply); pause = Math.min(2 * pause, LONGEST_PAUSE)) {
  console.error(`${reply.status}: ${reply.reason ?? reply.error}`);
  await new Promise((resolve) => setTimeout(resolve, pause));
  reply = await ask();
}

if (reply.status === "committed") {
  console.log(JSON.stringify(reply));
} else {
  console.error(`refused (${reply.errorCode}): ${reply.error}`);
  process.exitCode = 1;
}

await nats.close();
