const encoder = new TextEncoder();

export function bytesIn(text: string): number {
  return encoder.encode(text).length;
}

/** As much of the start of a text as fits, in whole characters. */
export function head(text: string, bytes: number): string {
  const room = new Uint8Array(Math.max(0, Math.min(Math.floor(bytes), 3 * text.length)));
  const { read } = encoder.encodeInto(text.slice(0, room.length + 1), room);
  return text.slice(0, read);
}
