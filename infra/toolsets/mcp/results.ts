import { isObject, type Json, type JsonObject, mapLeaves } from "../../../events/json.ts";

/** A tool's result as a run keeps it. It throws if the server says that the call failed. */
export function outputOf({ content, structuredContent, isError }: JsonObject): Json {
  const blocks = [content ?? []].flat();
  const text = blocks.map(textOf).join("\n");
  const structured = structuredContent ?? undefined;

  if (isError === true) throw new Error(text || JSON.stringify(structured) || "It failed, and gave no reason.");
  if (structured === undefined) return text;

  // Some servers put their images in both.
  const notes = new Map<Json | undefined, string>(blocks.map((block) => [bytesIn(block), textOf(block)]));
  return mapLeaves(structured, (leaf) => notes.get(leaf) ?? leaf);
}

function textOf(block: Json): string {
  if (!isObject(block)) return String(block);

  const { text, uri, mimeType, name } = partOf(block);
  if (typeof text === "string") return text;

  const bytes = bytesIn(block);
  const size = bytes && `${Buffer.byteLength(bytes, "base64")} bytes`;
  const facts = [name, uri, mimeType, size].filter((fact) => typeof fact === "string").join(", ");

  return block.type === "resource_link" ? `[A link: ${facts}]` : `[Left out: ${block.type}${facts && `, ${facts}`}]`;
}

function bytesIn(block: Json): string | undefined {
  const { data, blob } = isObject(block) ? partOf(block) : ({} as JsonObject);
  const bytes = data ?? blob;

  return typeof bytes === "string" && bytes !== "" ? bytes : undefined;
}

function partOf(block: JsonObject): JsonObject {
  return isObject(block.resource) ? block.resource : block;
}
