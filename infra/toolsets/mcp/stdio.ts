import { setImmediate as nextTurn } from "node:timers/promises";
import { deserializeMessage, serializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import { withinGrace } from "./grace.ts";
import { type Line, Lines } from "./lines.ts";
import { failureOf, type Link, MOST_MESSAGE, tooLarge, Undelivered } from "./link.ts";
import { type Program, ServerProcess } from "./server-process.ts";

// An answer has three keys, so its id stands either before its result or after it.
const ANSWER_START = /^\s*\{(?:\s*"jsonrpc"\s*:\s*"2\.0"\s*,|\s*"id"\s*:\s*\d+\s*,)*\s*"(?:result|error)"/;
const ID_FIRST = /"id"\s*:\s*(\d+)/;
const ID_LAST = /"id"\s*:\s*(\d+)\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?\}\s*$/;

const NOISE = new SyntaxError("A line of its output is not a message.");

/** The SDK's own would end every call over one long line, and leave the server's children running. */
export class StdioLink implements Link {
  onmessage: Link["onmessage"];
  onclose: Link["onclose"];
  onerror: Link["onerror"];
  ending: string | undefined;

  readonly #program: Program;
  readonly #lines = new Lines(MOST_MESSAGE);
  #started: Promise<ServerProcess> | undefined;
  #server: ServerProcess | undefined;
  #isClosed = false;

  constructor(program: Program) {
    this.#program = program;
  }

  get lastWords(): string | undefined {
    return this.#server?.lastWords;
  }

  async start(): Promise<void> {
    this.#started = ServerProcess.start(this.#program);
    const server = await this.#started;
    this.#server = server;

    server.output.on("data", (chunk: Buffer) => {
      for (const line of this.#lines.add(chunk)) this.#read(line);
    });
    void server.ended.then(async (ending) => {
      this.ending = ending;

      // A request that could not be written says so first, or it would count as lost.
      await nextTurn();
      return this.close();
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const server = this.#server;
    if (!server) throw new Undelivered("The server has not been started.");

    const error = await new Promise((resolve) => server.input.write(serializeMessage(message), resolve));
    if (!error) return;

    // The end of the line was not written, so the server cannot have acted on it.
    await withinGrace(server.ended);
    throw new Undelivered(this.ending ?? `The server has closed its input.${server.lastWords}`);
  }

  async close(): Promise<void> {
    if (!this.#isClosed) {
      this.#isClosed = true;
      this.onclose?.();
    }

    const server = await this.#started?.catch(() => undefined);
    await server?.stop();
  }

  #read(line: Line): void {
    const message = "text" in line ? messageIn(line.text) : refusalOf(line);

    if (message) this.onmessage?.(message);
    else this.onerror?.(NOISE);
  }
}

function messageIn(text: string): JSONRPCMessage | undefined {
  // Trimming also takes off a byte order mark.
  const json = text.trim();

  try {
    return json.startsWith("{") ? deserializeMessage(json) : undefined;
  } catch {
    return undefined;
  }
}

function refusalOf({ head, tail }: { head: string; tail: string }): JSONRPCMessage | undefined {
  const [start] = ANSWER_START.exec(head) ?? [];
  const id = start && (ID_FIRST.exec(start) ?? ID_LAST.exec(tail))?.[1];

  return id ? failureOf(Number(id), tooLarge()) : undefined;
}
