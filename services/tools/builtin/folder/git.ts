import { execFile } from "node:child_process";
import { realpath, rm } from "node:fs/promises";
import { resolve } from "node:path";
import { Problem } from "../../../../commands/problem.ts";
import { ignoring, systemCode } from "./failures.ts";

const MOST_OUTPUT = 64 * 1024 * 1024;
const MOST_COMPLAINT = 2000;
const LONGEST_MS = 10 * 60_000;

const WITHOUT_HOOKS = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];
/** Anything that may write files could dress a folder up as a bare repository, with settings that run code. */
const NOT_BARE = ["-c", "safe.bareRepository=explicit"];

/** Set when Troupe is started by a git hook. They would aim every command at the user's own index and branch. */
const LOCATIONS = /^GIT_(?:DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|PREFIX|NAMESPACE|OBJECT_DIRECTORY)$/;

interface Answer {
  ok: boolean;
  output: string;
  complaint: string;
}

/** Git in one folder. No argument passes through a shell, and no hook runs. */
export class Git {
  readonly #dir: string;
  readonly #env: NodeJS.ProcessEnv;

  constructor(dir: string, env: NodeJS.ProcessEnv) {
    const inherited = Object.entries(env).filter(([name]) => !LOCATIONS.test(name));

    this.#dir = dir;
    this.#env = Object.fromEntries(inherited);
  }

  /** Its output, without the last line break. */
  async run(...args: string[]): Promise<string> {
    const { ok, output, complaint } = await this.attempt(...args);
    if (!ok) throw new Problem("refused", `Git failed in ${this.#dir}: ${complaint}`);

    return output;
  }

  /** Where git keeps one of its own files, such as "index". */
  async pathOf(name: string): Promise<string> {
    return resolve(await realpath(this.#dir), await this.run("rev-parse", "--git-path", name));
  }

  /** Removes the lock that a killed git left on one of its files. */
  async unlock(name: string): Promise<void> {
    await rm(`${await this.pathOf(name)}.lock`).catch(ignoring("ENOENT", "ENOTDIR"));
  }

  /** For a question to which failing is an answer. */
  attempt(...args: string[]): Promise<Answer> {
    const options = { env: this.#env, maxBuffer: MOST_OUTPUT, timeout: LONGEST_MS };

    return new Promise((answer, reject) => {
      const git = execFile(
        "git",
        ["-C", this.#dir, ...WITHOUT_HOOKS, ...NOT_BARE, ...args],
        options,
        (error, stdout, stderr) => {
          if (systemCode(error) === "ENOENT") return reject(notInstalled());

          const complaint = (stderr.trim() || (error?.message ?? "")).slice(-MOST_COMPLAINT);
          answer({ ok: error === null, output: stdout.replace(/\n$/, ""), complaint });
        },
      );
      git.stdin?.end();
    });
  }
}

function notInstalled(): Problem {
  return new Problem("invalid", "A worktree needs git, which is not on the PATH. Install it, or leave out worktree.");
}
