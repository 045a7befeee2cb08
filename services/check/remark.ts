import { Problem } from "../../commands/problem.ts";
import { readSource } from "../project/folder/source.ts";

const PLACED = /^((?:(?:agents|workflows|prompts|plugins)\/.+?|[^\s:]+\.\w+|\.[Ee][Nn][Vv]))(?::(\d+))?: (.*)$/s;

/** Something that is wrong at one line of the folder. */
export interface Remark {
  file: string;
  line: number;
  message: string;
}

/** From a message that begins with its place. One that names no file is about the folder as a whole. */
export function remarkFrom(text: string, dir: string): Remark {
  const [, file = "troupe.yaml", line, message = text] = PLACED.exec(text) ?? [];
  return { file, line: line ? Number(line) : lineOfName(dir, file, message), message };
}

export function inOrder(remarks: Remark[]): Remark[] {
  const distinct = new Map(remarks.map((remark) => [textOf(remark), remark]));
  return [...distinct.values()].sort((a, b) => a.file.localeCompare(b.file, "en") || a.line - b.line);
}

export function textOf({ file, line, message }: Remark): string {
  return `${file}:${line}: ${message}`;
}

/** A tool or an agent in code knows only its file, so its line is the one that gives its name. */
function lineOfName(dir: string, file: string, message: string): number {
  const name = /"(.+?)"/.exec(message)?.[1];
  if (!file.startsWith("plugins/") || name === undefined) return 1;

  try {
    const lines = readSource(dir, file).text.split("\n");
    return lines.findIndex((line) => line.replace(/['`]/g, '"').includes(`name: "${name}"`)) + 1 || 1;
  } catch (error) {
    if (error instanceof Problem) return 1;
    throw error;
  }
}
