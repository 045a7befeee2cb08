import { Problem } from "../../commands/problem.ts";
import { type ChunkDecoder, decoderFor } from "../text/decode.ts";

const LONGEST_LINE = 64 * 1024 * 1024;

/** The lines of a file in any usual encoding. A shell may have saved an export as UTF-16. */
export async function* linesIn(chunks: AsyncIterable<Uint8Array>, name: string): AsyncGenerator<string> {
  let decode: ChunkDecoder | undefined;
  let [rest, count] = ["", 0];

  for await (const chunk of chunks) {
    decode ??= decoderFor(chunk);
    if (!decode) throw new Problem("invalid", `${name}:1: this is not text, so it is not an export.`);

    const [first, ...others] = decode(chunk, { last: false }).split("\n");
    rest += first;

    for (const next of others) {
      yield rest;
      [rest, count] = [next, count + 1];
    }
    if (rest.length > LONGEST_LINE) throw new Problem("invalid", `${name}:${count + 1}: a line may be at most 64 MiB.`);
  }
  if (rest !== "") yield rest;
}
