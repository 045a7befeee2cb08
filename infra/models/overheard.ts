import { isErrorBody } from "./complaint.ts";
import { parseObject } from "./parse-object.ts";

const FIELD = /^(data|error|event|id|retry|):\s?/;
const MOST_UNFRAMED = 64_000;

/** What a response says that the SDKs do not pass on: its end marker, and the full text of its errors. */
export class Overheard {
  /** `data: [DONE]` has arrived. */
  done = false;
  /** The first event that reported an error. */
  errorEvent: string | undefined;
  /** All that was not part of an event, such as the body of an error response. */
  unframed = "";
  bytes = 0;
  /** The body came to its end, and was not broken off. */
  hasEnded = false;

  readonly #decoder = new TextDecoder();
  #partialLine = "";

  /** Of the line that has not ended yet. */
  get lineLength(): number {
    return this.#partialLine.length;
  }

  hear(bytes: Uint8Array): void {
    this.bytes += bytes.length;

    const [first = "", ...rest] = this.#decoder.decode(bytes, { stream: true }).split(/[\r\n]/);
    const lines = [this.#partialLine + first, ...rest];

    this.#partialLine = lines.pop() ?? "";
    for (const line of lines) this.#hearLine(line);
  }

  end(): void {
    this.hasEnded = true;
    this.#hearLine(this.#partialLine);
  }

  #hearLine(line: string): void {
    const [prefix = "", field] = FIELD.exec(line) ?? [];
    const value = line.slice(prefix.length);

    if (field === "data" && value.trim() === "[DONE]") this.done = true;
    else if (field === "error" || (field === "data" && reportsError(value))) this.errorEvent ??= value;
    else if (field === undefined && line && this.unframed.length < MOST_UNFRAMED) this.unframed += `${line}\n`;
  }
}

function reportsError(data: string): boolean {
  return data.includes('"error"') && isErrorBody(parseObject(data));
}
