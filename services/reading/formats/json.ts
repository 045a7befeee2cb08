import { isJson } from "../../../events/json.ts";
import { composed } from "../passages/composed.ts";
import { type Entry, passagesOfEntries } from "../passages/entries.ts";
import { lineCounter } from "../passages/lines.ts";
import type { Content } from "./content.ts";

/** Only for text that is known to be valid. A key is the string that a colon follows. */
const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[[\]{}]|[^\s,[\]{}]+/g;
const LONGEST_PATH = 150;
const LONGEST_LIST = 200;

/** An object or array that has been entered. */
interface Level {
  path: string;
  /** Of the member being read. In an array there is none. */
  key?: string;
  items: number;
}

/** JSON or JSON Lines as `path.to.key: value`. Undefined if it is neither. */
export function parseJson(text: string): Content | undefined {
  const isLines = !isJson(text);
  if (isLines && !text.split("\n").every((line) => line.trim() === "" || isJson(line))) return undefined;

  return { format: "json", passages: passagesOfEntries(joinLists(leavesOf(text, isLines))) };
}

/** Read from the text, because a parsed value has lost its lines, its order and the digits of long numbers. */
function* leavesOf(text: string, isLines: boolean): Generator<Entry> {
  const lineAt = lineCounter(text);
  const levels: Level[] = [];
  // The members of one document are what the lines of JSON Lines are: the best places to cut.
  const depth = (): number => Math.max(0, levels.length - (isLines ? 0 : 1));
  let rank = 0;

  for (const { 0: token, 1: quoted, 2: colon, index } of text.matchAll(TOKEN)) {
    const level = levels.at(-1);

    if (level && colon) {
      level.key = unquote(quoted as string);
    } else if (token === "{" || token === "[") {
      levels.push({ path: level ? pathOfBranch(level) : "", items: 0 });
    } else if (token === "}" || token === "]") {
      levels.pop();
      rank = Math.min(rank, depth());
    } else {
      const line = lineAt(index);
      yield {
        name: level ? pathOfLeaf(level) : "",
        value: quoted ? unquote(quoted) : token,
        lines: [line, line],
        rank,
      };

      if (level) level.items++;
      rank = depth();
    }
  }
}

function unquote(quoted: string): string {
  return composed(JSON.parse(quoted) as string);
}

function pathOfLeaf({ path, key }: Level): string {
  if (key === undefined) return path;
  return shortened(path === "" ? key : `${path}.${key}`);
}

function pathOfBranch(level: Level): string {
  return level.key === undefined ? shortened(`${level.path}[${level.items++}]`) : pathOfLeaf(level);
}

/** The nearest keys say the most. */
function shortened(path: string): string {
  return path.length <= LONGEST_PATH ? path : `…${path.slice(1 - LONGEST_PATH)}`;
}

/** The short items of an array share a line, or their name would outweigh them. */
function* joinLists(leaves: Iterable<Entry>): Generator<Entry> {
  let list: Entry | undefined;

  for (const leaf of leaves) {
    if (list?.name === leaf.name && leaf.rank > 0 && list.value.length + leaf.value.length < LONGEST_LIST) {
      list.value += `, ${leaf.value}`;
      list.lines[1] = leaf.lines[1];
    } else {
      if (list) yield list;
      list = leaf;
    }
  }

  if (list) yield list;
}
