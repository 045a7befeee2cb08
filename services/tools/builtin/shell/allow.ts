import { resolve } from "node:path";
import { Folder, type Place } from "../folder/folder.ts";
import { couldBecomePrivate, isPrivate } from "../folder/protected.ts";
import { parseWords, type Word } from "./words.ts";

/** What may stand before a file's name within one argument: a/.env, --file=.env, HEAD:.env, -f.env. */
const BEFORE_A_NAME = /^-[a-z]+|[/=:,@<>()\s"']/i;
const WILDCARD = /[*?[]/;

interface Folders {
  /** Where the command starts. */
  dir: string;
  project: string;
}

/** Why a person must see this command first, or undefined if it is allowed. */
export async function reasonToAsk(
  command: string,
  patterns: readonly string[],
  folders: Folders,
): Promise<string | undefined> {
  const words = parseWords(command);
  if (!words) return "the command uses shell syntax that no allow pattern can cover";
  if (!patterns.some((pattern) => matches(pattern, words))) return "no allow pattern covers the command";

  if (words.some(mayNamePrivate) || (await anyLeadsToPrivate(words, folders))) {
    return "the command may reach a .env file or .troupe/";
  }
  return undefined;
}

function matches(pattern: string, words: Word[]): boolean {
  const expected = parseWords(pattern);
  if (!expected) return false;

  const openEnded = expected.at(-1)?.source === "*";
  const fixed = openEnded ? expected.slice(0, -1) : expected;

  return (openEnded || words.length === fixed.length) && fixed.every((word, at) => isSame(word, words[at]));
}

/** Quoting matters only in a word that globs. */
function isSame(expected: Word, actual: Word | undefined): boolean {
  if (!actual) return false;
  return expected.globs || actual.globs ? expected.source === actual.source : expected.text === actual.text;
}

function mayNamePrivate({ text, globs }: Word): boolean {
  return text.split(BEFORE_A_NAME).some((name) => {
    const wildcard = name.search(WILDCARD);
    if (wildcard < 0) return isPrivate(name);

    // A leading * or ? never matches a leading dot. Whether [.] does is left to each shell.
    if (wildcard === 0) return globs && name.startsWith("[");
    return couldBecomePrivate(name.slice(0, wildcard));
  });
}

/** Through a link, or up from a worktree. Most arguments are not paths inside the folder at all, and so fail to be located. */
async function anyLeadsToPrivate(words: Word[], { dir, project }: Folders): Promise<boolean> {
  const [folder, around] = await Promise.all([Folder.open(dir), Folder.open(project)]);
  const locate = ({ text }: Word): Promise<Place> =>
    folder.locate(text).catch(() => around.locate(resolve(folder.root, text)));

  const places = await Promise.allSettled(words.map(locate));

  return places.some((place) => place.status === "fulfilled" && place.value.private);
}
