import { readFileSync, statSync } from "node:fs";
import { isAbsolute, relative, resolve } from "node:path";
import { Problem } from "../../../commands/problem.ts";
import { messageOf } from "../../../events/failure.ts";
import { decodeText } from "../../text/decode.ts";

const MEBIBYTE = 1024 * 1024;

/** One of the user's files, however it was saved. */
export interface Source {
  /** As messages give it: from the user's folder. */
  name: string;
  text: string;
}

export function readSource(dir: string, path: string, mostMebibytes = 16): Source {
  const file = resolve(dir, path);
  const name = isAbsolute(path) && relative(dir, file).startsWith("..") ? path : relative(dir, file);

  return sourceFrom(name, bytesOf(file, name, mostMebibytes));
}

export function sourceFrom(name: string, bytes: Uint8Array): Source {
  const decoded = decodeText(bytes);
  if (!decoded) throw new Problem("invalid", `${name}: it is not a text file.`);
  return { name, text: decoded.text.replace(/\r\n?/g, "\n") };
}

function bytesOf(file: string, name: string, mostMebibytes: number): Buffer {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (stats?.isDirectory()) throw new Error("it is a folder, and not a file");
    if (!stats?.isFile()) throw new Error("there is no such file");
    if (stats.size > mostMebibytes * MEBIBYTE) throw new Error(`it is larger than the limit of ${mostMebibytes} MiB`);

    return readFileSync(file);
  } catch (error) {
    throw new Problem("invalid", `${name}: ${messageOf(error)}.`);
  }
}
