// Node 20's TextDecoder reads this encoding as Latin-1, losing quotes and dashes, and Node cannot write it.

/** Bytes 0x80 to 0x9f, the only ones that differ from Latin-1. The five unassigned ones stand for themselves. */
const SPECIAL = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";
const FIRST_SPECIAL = 0x80;

export function decodeWindows1252(bytes: Uint8Array): string {
  return Buffer.from(bytes)
    .toString("latin1")
    .replace(/[\x80-\x9f]/g, (byte) => SPECIAL.charAt(byte.charCodeAt(0) - FIRST_SPECIAL));
}

/** Undefined if the text has a character that this encoding lacks. */
export function encodeWindows1252(text: string): Buffer | undefined {
  const latin1 = text.replace(/\P{ASCII}/gu, (character) => {
    const index = SPECIAL.indexOf(character);
    return index < 0 ? character : String.fromCharCode(FIRST_SPECIAL + index);
  });

  const bytes = Buffer.from(latin1, "latin1");
  return decodeWindows1252(bytes) === text ? bytes : undefined;
}
