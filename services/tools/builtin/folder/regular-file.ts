import { constants, type FileHandle, lstat, open } from "node:fs/promises";
import { Problem } from "../../../../commands/problem.ts";
import type { Place } from "./folder.ts";

/** Refuses anything but a file: a pipe would block for ever, and a device may never end. */
export async function openRegularFile({ absolute, path }: Pick<Place, "absolute" | "path">): Promise<FileHandle> {
  const stats = await lstat(absolute);
  if (stats.isDirectory()) {
    throw new Problem("invalid", `"${path || "."}" is a folder. Use list_files to see what it holds.`);
  }
  if (!stats.isFile()) {
    throw new Problem("invalid", `"${path}" is not a regular file, but a pipe, socket or device.`);
  }

  // The flags cover a link or pipe that has been put in its place since.
  return open(absolute, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
}
