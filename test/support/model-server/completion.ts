import type { Answer, AnswerCall, Completion } from "./exchange.ts";

const BYTES_PER_TOKEN = 4;

type Content = Pick<Completion, "thinking" | "text" | "calls">;

export function tokensIn(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

/** An answer with its defaults filled in, cut short if it is longer than the request allows. */
export function complete(answer: Answer, input: number, limit = Number.POSITIVE_INFINITY): Completion {
  const { text = "", thinking = "", calls = [], stop = "complete" } = answer;
  const usage = answer.usage ?? { input, output: tokensIn(thinking + text + JSON.stringify(calls)) };
  if (usage.output <= limit) return { text, thinking, calls, stop, usage };

  const content = cut({ thinking, text, calls }, limit * BYTES_PER_TOKEN);
  return { ...content, stop: "truncated", usage: { ...usage, output: limit } };
}

/** Thinking is written first, so it can use up all the room. */
function cut({ thinking, text, calls }: Content, bytes: number): Content {
  let room = bytes;

  function take(whole: string): string {
    const { read } = new TextEncoder().encodeInto(whole, new Uint8Array(Math.max(0, room)));
    room -= Buffer.byteLength(whole);
    return whole.slice(0, read);
  }

  function takeCall(call: AnswerCall): AnswerCall[] {
    if (take(call.tool) !== call.tool) return [];

    const spelling = typeof call.input === "string" ? call.input : JSON.stringify(call.input ?? {});
    const taken = take(spelling);
    return [taken === spelling ? call : { ...call, input: taken }];
  }

  return { thinking: take(thinking), text: take(text), calls: calls.flatMap(takeCall) };
}
