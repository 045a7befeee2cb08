// Turns a guard into mounts, and into work for the keeper.
import { existsSync } from "node:fs";
import { lstat, realpath } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { Problem } from "../../../commands/problem.ts";
import type { Guard } from "../port.ts";
import type { Duties } from "./keeper.ts";
import type { Mount } from "./mounts.ts";
import { between, holds } from "./paths.ts";
import { type Match, survey } from "./survey.ts";

const MOST_MOUNTS = 900;

interface Plan {
  mounts: Mount[];
  duties: Duties;
}

export async function planGuard(guard: Guard): Promise<Plan> {
  const { folder } = guard;
  const found = await survey(folder, guard);
  const around = await Promise.all(guard.alsoHiddenIn.map((other) => survey(other, { ...guard, frozen: [] })));

  const reserved = await placesFor(guard);
  const known = outermost([...found, ...reserved]);
  const matches = [...known, ...outermost(around.flat()).filter(({ path }) => !holds(folder, path))];
  const covered = [...matches.filter(({ target }) => target === undefined), ...(await targetsOf(matches, guard))];

  const scratch = await scratchIn(covered, guard);
  const frozen = [...covered.filter(({ isHidden }) => !isHidden).map(({ path }) => path), ...guard.frozenPaths];

  const mounts: Mount[] = [
    ...parentsOf([...known, ...covered], frozen, guard).map((path): Mount => ({ path, as: "writable" })),
    ...frozen.map((path): Mount => ({ path, as: "readable" })),
    ...scratch.map((path): Mount => ({ path, as: "scratch" })),
    ...covered.filter(({ isHidden }) => isHidden).map((match) => coverOf(match, guard)),
  ];
  if (mounts.length + known.length - covered.length > MOST_MOUNTS) throw tooMany(folder);

  return { mounts, duties: { guard, known, places: [...reserved.map(({ path }) => path), ...scratch] } };
}

/** The mounts, once the keeper has made what places it may. If it could not reserve a name, nothing may be written. */
export function withPlaces({ mounts, duties: { guard, places } }: Plan): Mount[] {
  const missing = places.filter((path) => !existsSync(path));
  const possible = mounts.filter(({ path }) => !missing.includes(path));
  if (!missing.some((path) => dirname(path) === guard.folder)) return possible;

  return [{ path: guard.folder, as: "readable" }, ...possible.filter(({ as }) => as !== "writable")];
}

/** A folder that is there now may be another command's placeholder, and gone in a moment. */
async function placesFor({ folder, reserved, hidden }: Guard): Promise<Match[]> {
  const places = reserved.map(async (name): Promise<Match[]> => {
    const path = join(folder, name);
    const isHidden = hidden.some((pattern) => pattern.replace("*", "") === name);

    return (await isFolderOrNothing(path)) ? [{ path, isHidden, isFolder: true, target: undefined }] : [];
  });

  return (await Promise.all(places)).flat();
}

function isFolderOrNothing(path: string): Promise<boolean> {
  return lstat(path).then(
    (stats) => stats.isDirectory(),
    () => true,
  );
}

/** Within a frozen folder, only what is hidden needs a mount of its own. */
function outermost(matches: Match[]): Match[] {
  const byPath = new Map(matches.map((match) => [match.path, match]));
  return [...byPath.values()].filter(
    ({ path, isHidden }) => isHidden || !between("/", path).some((parent) => byPath.has(parent)),
  );
}

/** Nothing can be mounted on a link, so what it leads to is covered, if the command could reach that. */
async function targetsOf(matches: Match[], { folder, alsoHiddenIn }: Guard): Promise<Match[]> {
  const links = matches.filter(({ target }) => target !== undefined);
  const targets = await Promise.allSettled(
    links.map(async ({ path: link, isHidden }): Promise<Match> => {
      const path = await realpath(link);
      return { path, isHidden, isFolder: (await lstat(path)).isDirectory(), target: undefined };
    }),
  );

  const hidden = matches.filter(({ path, isHidden }) => isHidden && !holds(path, folder));
  const isInReach = ({ path }: Match): boolean =>
    !holds(path, folder) &&
    [folder, ...alsoHiddenIn].some((top) => holds(top, path)) &&
    !hidden.some((other) => holds(other.path, path));

  return targets.flatMap((target) => (target.status === "fulfilled" ? [target.value] : [])).filter(isInReach);
}

async function scratchIn(covered: Match[], { scratch }: Guard): Promise<string[]> {
  const paths = covered
    .filter(({ isFolder, isHidden }) => isFolder && !isHidden)
    .flatMap(({ path }) => (scratch[basename(path)] ?? []).map((name) => join(path, name)));
  const fits = await Promise.all(paths.map(isFolderOrNothing));

  return paths.filter((_, at) => fits[at]);
}

/** A mount cannot be renamed, but its parent can, unless that is a mount too. */
function parentsOf(matches: Match[], frozen: string[], { folder }: Guard): string[] {
  const paths = [...matches.map(({ path }) => path), ...frozen].filter((path) => holds(folder, path));
  const parents = new Set(paths.flatMap((path) => between(folder, path)));

  return [...parents].filter((parent) => !paths.some((path) => holds(path, parent)));
}

function coverOf({ path, isFolder }: Match, { isSealed }: Guard): Mount {
  if (isFolder) return { path, as: "empty folder" };
  return { path, as: isSealed ? "sealed file" : "empty file" };
}

function tooMany(folder: string): Problem {
  return new Problem(
    "refused",
    `The sandbox can guard ${MOST_MOUNTS} paths, and ${folder} needs more. Work in a smaller folder, or set sandbox: off.`,
  );
}
