import { readFileSync, statSync } from "node:fs";
import { MOST_IMAGE_BYTES } from "../../commands/agent.ts";
import { Problem } from "../../commands/problem.ts";
import type { Image } from "../../events/model.ts";

/** A file's name may lie about its type, and services refuse a wrong one. */
const SIGNATURES: [type: Image["type"], start: RegExp][] = [
  ["image/png", /^\x89PNG/],
  ["image/jpeg", /^\xff\xd8\xff/],
  ["image/gif", /^GIF8/],
  ["image/webp", /^RIFF.{4}WEBP/s],
];

export function readImage(path: string): Image {
  const file = statSync(path, { throwIfNoEntry: false });
  if (!file?.isFile()) throw new Problem("invalid", `--image: ${path} is not a file.`);
  if (file.size > MOST_IMAGE_BYTES) throw new Problem("invalid", `--image: ${path} is over the limit of 3.75 MB.`);

  const bytes = readFileSync(path);
  const [type] = SIGNATURES.find(([, start]) => start.test(bytes.toString("latin1", 0, 12))) ?? [];
  if (!type) throw new Problem("invalid", `--image: ${path} is not a PNG, JPEG, GIF or WebP image.`);

  return { type, data: bytes.toString("base64") };
}
