// Why a text is not YAML, in terms of what was typed. The parser tells only where it gave up.
import type { YAMLException } from "js-yaml";
import type { Source } from "../folder/source.ts";
import { isJson } from "./json.ts";
import { CURLY_QUOTES, lookalikeIn } from "./lookalikes.ts";

interface Mistake {
  line: number;
  message: string;
}

/** YAML reads this as a mapping whose key is a mapping, and does not say where. */
const UNQUOTED_TEMPLATE = /^[^"'#]*[:[,-]\s*\{\{/;
const IDLE = /^\s*(#|$)/;

/** What a line looks like, and what is then wrong with it. */
const HABITS: [RegExp, string][] = [
  [/^\s*(\/\/|\/\*|;)/, "a comment begins with #."],
  [/^\s*[\w-]+\s*=/, 'write "key: value", with a colon in place of the =.'],
  [/^\s*[\w-]+:[^\s:/]/, "put a space after the colon."],
  [/^[^"'#]*(:\s+|[[{,]\s*)[“‘„]/, CURLY_QUOTES],
  [/^\s*(- +)?([\w-]+: +)?("[^"]*|'[^']*)$/, "a quote is opened here, and not closed."],
  [/^\s*(- +)?[\w-]+: +(\[[^\]]*|\{[^}]*)$/, "a bracket is opened here, and not closed."],
  [/^\s*(- +)?[\w-]+: +'.*\w'\w/, "text with an apostrophe needs double quotes round it."],
  [/^\s*(- +)?[\w-]+: +[^\s"'[{#&][^#]*:(\s|$)/, "put quotes round text that holds a colon."],
];

export function mistakeIn(source: Source, { reason, mark }: YAMLException): Mistake {
  const lines = source.text.split("\n");
  const { line: index = 0, column = 0 } = mark ?? {};
  const format = isJson(source) ? "JSON" : "YAML";

  const fence = lines.findIndex((line) => line.startsWith("```"));
  if (fence >= 0 && fence <= index)
    return { line: fence + 1, message: "the lines of ``` are Markdown's. Delete them." };

  const unquoted = reason.includes("complex keys") ? lines.findIndex((line) => UNQUOTED_TEMPLATE.test(line)) : -1;
  if (unquoted >= 0) return { line: unquoted + 1, message: "put quotes round a value that starts with {{." };

  const cause = causeOf(reason, lines[index]?.slice(column) ?? "");
  if (cause) return { line: index + 1, message: `not valid ${format}: ${cause}` };

  // The parser often notices a mistake only on the next line that holds anything.
  for (const suspect of [index, lines.findLastIndex((line, at) => at < index && !IDLE.test(line))]) {
    const habit = habitIn(lines[suspect] ?? "", format);
    if (habit) return { line: suspect + 1, message: `not valid ${format}: ${habit}` };
  }

  const remedy =
    format === "JSON"
      ? "Check the commas, quotes and brackets, here and just before."
      : "Check the indentation, and put quotes round text that holds a colon or starts with {{, *, @ or !.";
  return { line: index + 1, message: `not valid ${format}: ${reason}. ${remedy}` };
}

/** Where the parser's own finding is exact. `rest` is the line from there on. */
function causeOf(reason: string, rest: string): string | undefined {
  if (reason.includes("tab characters")) return "it is indented with a tab. Use spaces.";
  if (/escape|hexadecimal/.test(reason)) return "between double quotes, a backslash must be doubled: \\\\.";
  if (!reason.includes("duplicated")) return undefined;

  const [key] = /^[^:"']*/.exec(rest) ?? [];
  return `the key "${key?.trim()}" is given twice. Keep one, or rename the other.`;
}

function habitIn(line: string, format: string): string | undefined {
  const start = line.slice(0, 1000);
  const habits = HABITS.filter(([, advice]) => format === "YAML" || advice === CURLY_QUOTES);

  return lookalikeIn(start) ?? habits.find(([pattern]) => pattern.test(start))?.[1];
}
