// A process outside the sandbox that holds the reserved places and clears up. It outlives a Troupe that is killed.
import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Writable } from "node:stream";
import { Problem } from "../../../commands/problem.ts";
import type { Guard } from "../port.ts";
import { SYSTEM_PATH } from "./paths.ts";
import { anyOf, CLOSED_FOLDER, literal, type Match, matching } from "./survey.ts";

const MOST_REPORTED = 4000;

/**
 * Commands in one folder share its placeholders, and removing one would lift the others' mounts. So each keeper
 * holds a shared lock on the folder, and the last to leave removes them. The sticky bit tells them from the user's.
 * The sandbox's first process ends only after all the others.
 */
const KEEP = `
trap '' PIPE HUP INT TERM
folder=$1 places=$2; shift 2
exec 9<"$folder" && flock -s -w 30 9 || exit

hold() { n=$places; for place; do [ $((n -= 1)) -ge 0 ] || break; [ -e "$place" ] || mkdir -m 1755 "$place"; done; }
free() {
  [ "$1" -gt 0 ] || return 0
  (n=$(($1 - 1)); shift 2; free "$n" "$@")
  if [ -k "$2" ] && [ ! -L "$2" ]; then rmdir "$2" || chmod -t "$2"; fi
}
sweep() {
  shift "$places"; links=$1; shift
  chmod u+rwx "$folder"
  (shift $((links * 2)); find "$folder" -ignore_readdir_race -mindepth 1 "$@")
  while [ $((links -= 1)) -ge 0 ]; do [ -L "$1" ] || ln -sT -- "$2" "$1"; shift 2; done
}

hold "$@"
printf .
first=$(sed -n 's/.*"child-pid": *\\([0-9]*\\).*/\\1/p')
while [ "$first" ] && grep -qs '^State:.[^ZX]' "/proc/$first/status"; do sleep 0.02; done

sweep "$@"
flock -u 9
flock -xn 9 && free "$places" "$@"
`;

/** The new name keeps test runners and git from finding it there. */
const DISPLACE = `
umask 077
chmod u+w .; [ -L "$1" ] || chmod u+w "$1"
mkdir -p "$0" && echo '*' >"$0/.gitignore" && kept=$(mktemp -d "$0/XXXXXX") && mv "$1" "$kept/$1.kept" || rm -rf "$1"
`;

export interface Duties {
  guard: Guard;
  /** What was protected at the start. */
  known: Match[];
  /** Folders that must exist, to be mounted on. The outer come first. */
  places: string[];
}

export interface Keeper {
  /** For bubblewrap's account of the sandbox. The keeper clears up once this has closed, and the sandbox has gone. */
  news: Writable;
  /** Gives the first of the paths that it moved away. */
  finish(): Promise<string[]>;
}

export async function startKeeper(duties: Duties): Promise<Keeper> {
  const keeper = spawn("/bin/sh", ["-c", KEEP, "troupe-keeper", ...argumentsOf(duties)], {
    cwd: "/",
    env: { PATH: SYSTEM_PATH },
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const closed = once(keeper, "close");

  let report = "";
  keeper.stdout.setEncoding("utf8").on("data", (text: string) => {
    report = (report + text).slice(0, MOST_REPORTED);
  });

  await Promise.race([once(keeper.stdout, "data"), closed]);
  if (!report) throw new Problem("refused", `The sandbox could not lock ${duties.guard.folder} with flock.`);

  return {
    news: keeper.stdin,
    async finish() {
      keeper.stdin.destroy();
      await closed;
      return report.slice(1).split("\0").slice(0, -1);
    },
  };
}

function argumentsOf({ guard, known, places }: Duties): string[] {
  const links = known.flatMap(({ path, target }) => (target === undefined ? [] : [[path, target]]));

  return [
    guard.folder,
    String(places.length),
    ...places,
    String(links.length),
    ...links.flat(),
    ...sweepOf(guard, known),
  ];
}

/** An expression for `find`. It opens the folders that the command closed, in which anything might lie. */
function sweepOf({ folder, hidden, frozen, store }: Guard, known: Match[]): string[] {
  const asItWas = ({ path, target }: Match): string[] => [
    ...["-path", literal(path)],
    ...(target === undefined ? [] : ["-lname", literal(target)]),
  ];

  return [
    ...[...anyOf(known.map(asItWas)), "-prune"],
    ...["-o", ...matching(folder, [...hidden, ...frozen]), "-prune"],
    ...["-execdir", "/bin/sh", "-c", DISPLACE, store, "{}", ";", "-printf", "%P\\0"],
    ...["-o", ...CLOSED_FOLDER, "-execdir", "chmod", "u+rx", "{}", ";"],
  ];
}
