import { Problem, type ProblemCode } from "../../../../commands/problem.ts";

const EXPLANATIONS: Record<string, [code: ProblemCode, explanation: string]> = {
  ENOENT: ["not_found", "does not exist. Use list_files to see what does."],
  ENOTDIR: ["invalid", "goes through a file as if it were a folder."],
  ELOOP: ["invalid", "is a loop of symbolic links."],
  ENAMETOOLONG: ["invalid", "is too long a name for the file system."],
  EACCES: ["refused", "is closed to this user by its permissions."],
  EPERM: ["refused", "is closed to this user by its permissions."],
  EROFS: ["storage", "cannot be written: the file system is read-only."],
  ENOSPC: ["storage", "cannot be written: the disk is full."],
};

/** Such as "ENOENT", if the operating system raised the error. */
export function systemCode(error: unknown): string | undefined {
  return error instanceof Error && "syscall" in error && "code" in error ? String(error.code) : undefined;
}

/** A handler for `catch` that turns these system errors into undefined, and throws the rest. */
export function ignoring(...codes: string[]): (error: unknown) => undefined {
  return (error) => {
    if (!codes.includes(systemCode(error) ?? "")) throw error;
  };
}

/** Rewords the system's errors in terms of the path that the model gave. */
export async function explainingFailures<T>(path: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const known = EXPLANATIONS[systemCode(error) ?? ""];
    if (!known) throw error;

    const [code, explanation] = known;
    throw new Problem(code, `"${path}" ${explanation}`, { cause: error });
  }
}
