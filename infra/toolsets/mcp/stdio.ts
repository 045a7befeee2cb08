import { setImmediate as nextTurn } from "node:timers/promises";
import { serializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import { withinGrace } from "./grace.ts";
import { type Line, Lines } from "./lines.ts";
import { type Link, MOST_MESSAGE, Undelivered } from "./link.ts";
import { messageIn } from "./messages.ts";
import { type Program, ServerProcess } from "./server-process.ts";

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
    const message = messageIn(line);

    if (message) this.onmessage?.(message);
    else this.onerror?.(NOISE);
  }
}
