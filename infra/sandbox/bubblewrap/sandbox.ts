import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { open } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import type { Cell, Confinement, Sandbox, Start } from "../port.ts";
import { planGuard, withPlaces } from "./guard.ts";
import { startKeeper } from "./keeper.ts";
import { type Mount, mountArguments } from "./mounts.ts";
import { between, SYSTEM_PATH } from "./paths.ts";
import { systemPaths } from "./system.ts";

const PROBE_MS = 30_000;
const NEWS = 3;

/** No --new-session: the caller's is new already, and the sandbox's first process must stay in the group that it ends. */
const APART = ["--unshare-all", "--unshare-user", "--disable-userns", "--die-with-parent", "--cap-drop", "ALL"];

/** What the survey and the keeper need. */
const HAS_TOOLS = "flock --version && find / -maxdepth 0 -readable";

/** `places` is a list of folders, as in PATH, one of which holds bwrap. */
export function bubblewrap(places: string = SYSTEM_PATH): Sandbox {
  const program = places
    .split(":")
    .map((place) => join(place, "bwrap"))
    .find(existsSync);
  let probed: Promise<string | undefined> | undefined;

  return {
    obstacle() {
      probed ??= probe(program);
      return probed;
    },
    open: (confinement, start) => openCell(program ?? "bwrap", confinement, start),
  };
}

async function probe(program: string | undefined): Promise<string | undefined> {
  if (process.platform !== "linux") return "bubblewrap runs only on Linux";
  if (!program) return "bubblewrap is not installed";

  const env = { PATH: SYSTEM_PATH };
  const args = argumentsOf(await mountsOf({ writable: [] }, { dir: "/", env }), "/", false);

  try {
    await promisify(execFile)(program, [...args, "--", "/bin/sh", "-c", HAS_TOOLS], { env, timeout: PROBE_MS });
    return undefined;
  } catch (error) {
    const [complaint] = (error as { stderr?: string }).stderr?.trim().split("\n") ?? [];
    return `bubblewrap does not work here (${complaint?.slice(0, 300) || "it gave no reason"})`;
  }
}

async function openCell(program: string, confinement: Confinement, start: Start): Promise<Cell> {
  const { guard, network = false } = confinement;
  const plan = guard && (await planGuard(guard));
  const mounts = await mountsOf(confinement, start);
  const keeper = plan && (await startKeeper(plan.duties));

  if (plan) mounts.push(...withPlaces(plan));

  const nothing = await open("/dev/null", "r+");
  const empties = mounts.filter(({ as }) => as === "empty file").map(() => nothing.fd);

  return {
    launcher: [program, "--info-fd", String(NEWS), ...argumentsOf(mounts, start.dir, network), "--"],
    descriptors: [keeper?.news ?? nothing.fd, ...empties],
    async close() {
      await nothing.close();
      return (await keeper?.finish()) ?? [];
    },
  };
}

async function mountsOf({ writable, readable = [] }: Confinement, { env }: Start): Promise<Mount[]> {
  const home = resolve(env.HOME || homedir());
  const system = await systemPaths({ path: env.PATH ?? "", home, writable });
  const scratch = new Set(["/tmp", "/dev/shm", home].filter((path) => path !== "/"));

  // With its parent renamed, one writable folder within another could be replaced whole.
  const parents = writable.flatMap((outer) => writable.flatMap((inner) => between(outer, inner)));

  return [
    ...parents.map((path): Mount => ({ path, as: "writable" })),
    ...[...scratch].map((path): Mount => ({ path, as: "scratch" })),
    ...[...system, ...readable].filter(existsSync).map((path): Mount => ({ path, as: "readable" })),
    ...writable.map((path): Mount => ({ path, as: "writable" })),
  ];
}

function argumentsOf(mounts: Mount[], dir: string, network: boolean): string[] {
  return [
    ...APART,
    ...(network ? ["--share-net"] : []),
    ...["--proc", "/proc", "--dev", "/dev"],
    ...mountArguments(mounts, NEWS + 1),
    ...["--chdir", dir],
  ];
}
