import { isAscii, isUtf8 } from "node:buffer";
import { decodeText } from "../../text/decode.ts";
import { composed } from "../passages/composed.ts";

const DECLARATION = /<meta\s[^<>]*?charset\s*=\s*["']?\s*([\w:.-]+)|<\?xml\s[^<>]*?encoding\s*=\s*["']([\w:.-]+)/i;

/** A source's text, the same however it was saved, or undefined if it is binary. Each line keeps its number. */
export function textOf(bytes: Uint8Array, charset?: string): string | undefined {
  const text = decode(bytes, charset);
  if (text === undefined) return undefined;

  // Only on an old Mac does a lone carriage return end a line. DOS ended a file with a control character.
  const lines = text.includes("\n") ? text.replaceAll("\r\n", "\n").replaceAll("\r", "") : text.replaceAll("\r", "\n");
  return composed(lines.endsWith("\x1a") ? lines.slice(0, -1) : lines);
}

export function charsetOfMediaType(mediaType = ""): string | undefined {
  return /;\s*charset\s*=\s*"?([\w:.-]+)/i.exec(mediaType)?.[1];
}

/** The same for HTML or XML, which may name its own charset. */
export function markupOf(bytes: Uint8Array, charset?: string): string | undefined {
  const declared = DECLARATION.exec(Buffer.from(bytes.subarray(0, 4096)).toString("latin1"));
  return textOf(bytes, charset ?? declared?.[1] ?? declared?.[2]);
}

/** An editor that saves a file in another encoding leaves its declaration as it was, so clear signs come first. */
function decode(bytes: Uint8Array, charset: string | undefined): string | undefined {
  const guess = decodeText(bytes);
  const decoder = decoderOf(charset);
  if (!decoder || guess?.encoding.bom || guess?.encoding.charset.startsWith("utf-16")) return guess?.text;

  const isSurelyUtf8 = isUtf8(bytes) && !isAscii(bytes);
  if (isSurelyUtf8 || /^(?:utf-16|windows-1252)/.test(decoder.encoding)) return guess?.text;

  const text = decoder.decode(bytes);
  return text.includes("\0") || isMostlyLost(text) ? guess?.text : text;
}

function decoderOf(charset: string | undefined): InstanceType<typeof TextDecoder> | undefined {
  try {
    return charset === undefined ? undefined : new TextDecoder(charset);
  } catch {
    return undefined;
  }
}

function isMostlyLost(text: string): boolean {
  const beyondAscii = text.replace(/\p{ASCII}+/gu, "");
  return beyondAscii.replaceAll("\ufffd", "").length < beyondAscii.length / 2;
}
