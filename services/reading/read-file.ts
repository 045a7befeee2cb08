import type { FileHandle } from "node:fs/promises";
import { Problem } from "../../commands/problem.ts";
import type { FileReadRequest, Reading } from "../../commands/reading.ts";
import { messageOf } from "../../events/failure.ts";
import { systemCode } from "../tools/builtin/folder/failures.ts";
import type { Folder } from "../tools/builtin/folder/folder.ts";
import { openRegularFile } from "../tools/builtin/folder/regular-file.ts";
import { readInto } from "../tools/builtin/reading/text-chunks.ts";
import { Allowance } from "./bounds/allowance.ts";
import { MOST_BYTES, MOST_BYTES_IN_FLIGHT, TOO_LARGE } from "./bounds/limits.ts";
import { isMisnamed } from "./disk/list.ts";
import { locate } from "./disk/locate.ts";
import { extractIfChanged } from "./extract.ts";
import { skipped, unreadable, unreadableForNow } from "./formats/content.ts";
import { identify, SAMPLE_BYTES } from "./formats/identify.ts";

const inFlight = new Allowance(MOST_BYTES_IN_FLIGHT);

/** Whatever is wrong with one file is its reading, so that the others go on. */
export async function readFile(project: Folder, request: FileReadRequest, signal: AbortSignal): Promise<Reading> {
  let file: FileHandle | undefined;

  try {
    const absolute = await locate(project, request);
    file = await openRegularFile({ absolute, path: request.path }).catch(unlessNoFile);

    return file
      ? await readOpen(file, absolute, request.known, signal)
      : skipped("Not a file: it is a folder, pipe or device.");
  } catch (error) {
    signal.throwIfAborted();
    return readingAfter(error, request.path);
  } finally {
    await file?.close();
  }
}

function unlessNoFile(error: unknown): undefined {
  if (!(error instanceof Problem)) throw error;
}

async function readOpen(
  file: FileHandle,
  name: string,
  known: string | undefined,
  signal: AbortSignal,
): Promise<Reading> {
  const { size } = await file.stat();

  if (size > MOST_BYTES) {
    const format = identify(name, await readInto(Buffer.allocUnsafe(SAMPLE_BYTES), file));
    return typeof format === "string" ? unreadable(TOO_LARGE) : format;
  }

  return inFlight.spend<Reading>(size, signal, async () => {
    const bytes = await readInto(Buffer.allocUnsafe(size), file);
    return extractIfChanged(name, bytes, { known, signal });
  });
}

function readingAfter(error: unknown, path: string): Reading {
  if (error instanceof Problem) return unreadable(error.message);

  switch (systemCode(error)) {
    case "ENOENT":
    case "ENOTDIR":
      return isMisnamed(path) ? unreadable("Misnamed: its name is not valid UTF-8. Rename it.") : { status: "gone" };
    case "EACCES":
    case "EPERM":
      return unreadableForNow("Closed: its permissions keep this user out. Allow reading it, and sync again.");
    default:
      return unreadableForNow(`Unreadable: ${messageOf(error)}. Check the file and its disk, and sync again.`);
  }
}
