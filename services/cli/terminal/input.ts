import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Problem } from "../../../commands/problem.ts";
import { messageOf } from "../../../events/failure.ts";
import { isObject, type Json, type JsonObject } from "../../../events/json.ts";

/** Long enough for the terminal to hand over what it holds. */
const DRAIN = 50;

const MOST_PIPED = 16 * 1024 * 1024;
const NEWLINE = 10;

/** Standard input, which fails as soon as one command's worth is too large, and not once memory is full. */
export function piped(unit: "whole" | "line"): NodeJS.ReadStream {
  const what = unit === "line" ? "A line of standard input" : "Standard input";
  let bytes = 0;

  return process.stdin.on("data", (chunk: Buffer) => {
    const end = unit === "line" ? chunk.lastIndexOf(NEWLINE) : -1;
    bytes = end < 0 ? bytes + chunk.length : chunk.length - end - 1;

    if (bytes > MOST_PIPED)
      process.stdin.destroy(new Problem("invalid", `${what} is larger than the limit of 16 MiB.`));
  });
}

/** What was typed before a question appeared is no answer to it. Raw mode lets an unfinished line out too. */
export async function discardTypedAhead(): Promise<void> {
  process.stdin.setRawMode(true).resume();
  await sleep(DRAIN);
  process.stdin.setRawMode(false).pause();
}

/** Undefined at the end of the input, or on an abort. The terminal keeps its own line editing and Ctrl-C. */
export function readLine(prompt: string, signal: AbortSignal): Promise<string | undefined> {
  process.stderr.write(prompt);
  const lines = createInterface({ input: process.stdin, terminal: false, signal });

  return new Promise((resolve) => {
    lines.once("close", () => resolve(undefined));
    lines.once("line", (line) => {
      resolve(line);
      lines.close();
    });
  });
}

/** The fields that replace those of a call's input. */
export function editFrom(text: string): JsonObject {
  const edit = outputFrom(text);
  if (isObject(edit)) return edit;
  throw new Problem("invalid", 'An edit is a JSON object of the fields to change, such as {"cents": 500}.');
}

/** A tool's output as a person types it: JSON if it reads as that, and otherwise text. */
export function outputFrom(text: string): Json {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (!/^\s*[[{]/.test(text)) return text;
    throw new Problem("invalid", `That is not JSON: ${messageOf(error)}. For text, put it in double quotes.`);
  }
}

export function jsonFrom(text: string, what: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch (error) {
    throw new Problem("invalid", `${what} is not JSON: ${messageOf(error)}. Write it like '{"order": "9"}'.`);
  }
}
