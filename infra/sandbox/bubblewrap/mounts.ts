export interface Mount {
  path: string;
  /** `scratch` is an empty folder that may be written. The last three cover a folder or a file. */
  as: "readable" | "writable" | "scratch" | "empty folder" | "empty file" | "sealed file";
}

/** Each scratch folder is held in memory. */
const SCRATCH_BYTES = String(1024 ** 3);

/** An empty file takes one descriptor, from `firstEmpty` on. Of two mounts at one path, the later shows. */
export function mountArguments(mounts: Mount[], firstEmpty: number): string[] {
  const outerFirst = mounts.toSorted((one, other) => depthOf(one) - depthOf(other));
  let descriptor = firstEmpty;

  function argumentsOf({ path, as }: Mount): string[] {
    switch (as) {
      case "readable":
        return ["--ro-bind-try", path, path];
      case "writable":
        return ["--bind", path, path];
      case "scratch":
        return ["--size", SCRATCH_BYTES, "--tmpfs", path];
      case "empty folder":
        return ["--tmpfs", path];
      case "empty file":
        return ["--ro-bind-data", String(descriptor++), path];
      case "sealed file":
        return ["--ro-bind", "/dev/null", path];
    }
  }

  // Only at the end, as other mounts may need a place in them. In /proc, root could change the kernel's settings.
  const closed = ["/", "/proc", "/dev", ...mounts.filter(({ as }) => as === "empty folder").map(({ path }) => path)];
  return [...outerFirst.flatMap(argumentsOf), ...closed.flatMap((path) => ["--remount-ro", path])];
}

function depthOf({ path }: Mount): number {
  return path.split("/").length;
}
