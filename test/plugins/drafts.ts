// What the scripted model offers as the Tool Generator. The services in these tests are stand-ins.

const STAND_IN = `import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

async function against(variable: string, answer: object, call: () => unknown) {
  let seen = { url: "", authorization: "", body: "" };
  const server = createServer(async (request, response) => {
    seen = { url: request.url ?? "", authorization: request.headers.authorization ?? "", body: await text(request) };
    response.setHeader("connection", "close").end(JSON.stringify(answer));
  }).listen(0, "127.0.0.1");

  await once(server, "listening");
  process.env[variable] = "http://127.0.0.1:" + server.address().port;
  try {
    return { output: await call(), seen };
  } finally {
    server.close();
  }
}
`;

/** The flawed draft takes Slack's refusal, which comes with status 200, for a success. */
export const slack = (isFlawed = false) => ({
  name: "slack",
  hosts: ["slack.example"],
  code: `import { defineTool, NoAnswer, z } from "troupe";

function unanswered(cause: unknown): never {
  throw new NoAnswer("No answer came: " + cause);
}

export default defineTool({
  name: "slack_post",
  description: "Post a message to a Slack channel",
  input: z.object({ channel: z.string(), text: z.string() }),
  secrets: ["SLACK_BOT_TOKEN"],
  async run(message, { secrets, signal }) {
    const response = await fetch((process.env.SLACK_API_URL ?? "https://slack.example") + "/api/chat.postMessage", {
      method: "POST",
      headers: { authorization: "Bearer " + secrets.SLACK_BOT_TOKEN, "content-type": "application/json" },
      body: JSON.stringify(message),
      signal,
    }).catch(unanswered);
    const { ok, error, ts } = await response.json().catch(unanswered);
    ${isFlawed ? "" : 'if (!ok) throw new Error("Slack refused it: " + error);'}
    return { ts };
  },
});
`,
  test: `${STAND_IN}
import tool from "./slack.ts";

const post = () => tool.run({ channel: "#a", text: "Hi" }, { secrets: { SLACK_BOT_TOKEN: "t" } });

export default {
  async "posts a message"() {
    const { output, seen } = await against("SLACK_API_URL", { ok: true, ts: "1" }, post);
    assert.deepEqual([output, seen.authorization], [{ ts: "1" }, "Bearer t"]);
  },
  async "reports a refusal"() {
    await assert.rejects(against("SLACK_API_URL", { ok: false, error: "not_in_channel" }, post), /not_in_channel/);
  },
};
`,
});

/** The flawed draft does not encode its form, so the + of a number becomes a space. */
export const twilio = (isFlawed = false) => ({
  name: "twilio",
  hosts: ["twilio.example"],
  code: `import { defineTool, NoAnswer, z } from "troupe";

function unanswered(cause: unknown): never {
  throw new NoAnswer("No answer came: " + cause);
}

export default defineTool({
  name: "twilio_sms",
  description: "Send a text message",
  input: z.object({ To: z.string(), Body: z.string() }),
  secrets: ["TWILIO_ACCOUNT_SID", "TWILIO_AUTH_TOKEN"],
  async run(message, { secrets: { TWILIO_ACCOUNT_SID: sid, TWILIO_AUTH_TOKEN: token }, signal }) {
    const base = process.env.TWILIO_API_URL ?? "https://twilio.example";
    const response = await fetch(base + "/2010-04-01/Accounts/" + sid + "/Messages.json", {
      method: "POST",
      headers: { authorization: "Basic " + btoa(sid + ":" + token) },
      body: ${isFlawed ? '"To=" + message.To + "&Body=" + message.Body' : "new URLSearchParams(message)"},
      signal,
    }).catch(unanswered);
    if (!response.ok) throw new Error("Twilio answered " + response.status);
    return response.json().catch(unanswered);
  },
});
`,
  test: `${STAND_IN}
import tool from "./twilio.ts";

const secrets = { TWILIO_ACCOUNT_SID: "AC1", TWILIO_AUTH_TOKEN: "t" };

export default {
  async "sends the number as it is"() {
    const { seen } = await against("TWILIO_API_URL", {}, () => tool.run({ To: "+15550100", Body: "Hi" }, { secrets }));
    assert.equal(new URLSearchParams(seen.body).get("To"), "+15550100");
  },
};
`,
});
