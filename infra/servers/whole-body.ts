/** Undefined if it is over `most` bytes, and then the rest is not read. */
export async function wholeBody(body: AsyncIterable<Uint8Array>, most: number): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let length = 0;

  for await (const chunk of body) {
    length += chunk.length;
    if (length > most) return undefined;
    chunks.push(chunk);
  }

  return Buffer.concat(chunks);
}
