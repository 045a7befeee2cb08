// Finds what a guard's patterns match. `find` does it, here as in the keeper, so that the two agree.
import { execFile } from "node:child_process";
import { Problem } from "../../../commands/problem.ts";
import type { Guard } from "../port.ts";
import { SYSTEM_PATH } from "./paths.ts";

const LONGEST_SECONDS = 60;
const MOST_BYTES = 4 * 1024 * 1024;

export const CLOSED_FOLDER = ["-type", "d", "(", "!", "-readable", "-o", "!", "-executable", ")"];

export interface Match {
  path: string;
  isHidden: boolean;
  isFolder: boolean;
  /** What a link holds. */
  target: string | undefined;
}

/** A folder that cannot be listed counts as hidden, since a command could open it and find anything. */
export async function survey(folder: string, { hidden, frozen }: Pick<Guard, "hidden" | "frozen">): Promise<Match[]> {
  const hides = anyOf([matching(folder, hidden), ["-type", "s"], CLOSED_FOLDER]);
  const report = (kind: string): string[] => ["-printf", `${kind}%y%p\\0%l\\0`];

  const output = await find(folder, [
    ...[...hides, ...report("h"), "-prune"],
    ...["-o", ...matching(folder, frozen), ...report("f")],
  ]);

  return [...output.matchAll(/(.)(.)([^\0]*)\0([^\0]*)\0/g)].map(([, kind, type, path = "", target]) => ({
    path,
    isHidden: kind === "h",
    isFolder: type === "d",
    target: type === "l" ? target : undefined,
  }));
}

export function matching(folder: string, patterns: readonly string[]): string[] {
  return anyOf(
    patterns.map((pattern) =>
      pattern.startsWith("/")
        ? ["-iname", pattern.slice(1), "!", "-path", `${literal(folder)}/*/*`]
        : ["-iname", pattern],
    ),
  );
}

export function anyOf(tests: string[][]): string[] {
  return ["(", "-false", ...tests.flatMap((test) => ["-o", ...test]), ")"];
}

export function literal(path: string): string {
  return path.replace(/[*?[\\]/g, "\\$&");
}

function find(folder: string, expression: string[]): Promise<string> {
  const args = [folder, "-ignore_readdir_race", "-mindepth", "1", ...expression];
  const options = { env: { PATH: SYSTEM_PATH }, timeout: LONGEST_SECONDS * 1000, maxBuffer: MOST_BYTES };

  return new Promise((resolve, reject) => {
    execFile("find", args, options, (error, output, complaint) => {
      if (!error || (error.code === 1 && onlyVanished(complaint))) return resolve(output);

      const cause = error.killed ? `it took over ${LONGEST_SECONDS} seconds` : complaint.slice(0, 500) || error.code;
      reject(new Problem("refused", `The sandbox could not look through ${folder} for protected paths: ${cause}`));
    });
  });
}

/** Another command may be at work in the folder. */
function onlyVanished(complaint: string): boolean {
  const lines = complaint.trimEnd().split("\n");
  return lines.every((line) => line.endsWith("No such file or directory"));
}
