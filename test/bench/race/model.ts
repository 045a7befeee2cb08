// A scripted model behind OpenAI's chat API. Asked "N", it calls a tool N times, and says how much text came back.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { charactersIn } from "../workloads.mjs";

interface Message {
  role: string;
  content: string;
}

function replyTo(messages: Message[]) {
  const wanted = Number(messages.find(({ role }) => role === "user")?.content);
  const results = messages.filter(({ role }) => role === "tool").map(({ content }) => content);
  if (results.length >= wanted) return { role: "assistant", content: `${charactersIn(results)}` };

  const called = { name: "kilobyte", arguments: JSON.stringify({ index: results.length }) };
  const call = { index: 0, id: `call_${results.length}`, type: "function", function: called };
  return { role: "assistant", content: null, tool_calls: [call] };
}

/** It answers nothing until `awaits` requests have come. */
export async function startModel({ awaits = 1 } = {}) {
  let [requests, replies] = [0, 0];
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });

  const server = createServer(async (request, response) => {
    const body = await text(request);
    const { messages, model, stream } = JSON.parse(body);
    if (++requests === awaits) open();
    await opened;

    const message = replyTo(messages);
    const tokens = Math.ceil(body.length / 4);
    const usage = { prompt_tokens: tokens, completion_tokens: 10, total_tokens: tokens + 10 };
    const choice = { index: 0, finish_reason: message.content ? "stop" : "tool_calls" };
    const head = { id: `reply-${++replies}`, created: 0, model, usage };

    response.setHeader("content-type", stream ? "text/event-stream" : "application/json");
    if (!stream) return void response.end(JSON.stringify({ ...head, choices: [{ ...choice, message }] }));

    const chunk = { ...head, object: "chat.completion.chunk", choices: [{ ...choice, delta: message }] };
    response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  });

  await once(server.listen(0, "127.0.0.1", 4096).unref(), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
}
