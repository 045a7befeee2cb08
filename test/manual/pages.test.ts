import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Command } from "commander";
import { expect, it } from "vitest";
import { anchorOf } from "../../scripts/reference/markdown.ts";
import { withSnippets } from "../../scripts/reference/snippets.ts";
import { program } from "../../services/cli/program.ts";
import { blocksIn, PAGES } from "./pages.ts";

const WRITTEN = PAGES.filter(({ isGenerated }) => !isGenerated);

const LINKS = PAGES.flatMap(({ path, tokens }) =>
  tokens.flatMap((token) => {
    if ((token.type !== "link" && token.type !== "image") || /^\w+:/.test(token.href)) return [];

    const [file, anchor] = token.href.split("#");
    return [{ from: path, to: file ? join(dirname(path), file) : path, anchor }];
  }),
);

it("every snippet is as its file has it. If not, run: npm run reference", () => {
  for (const { path, text } of WRITTEN) expect(text, path).toBe(withSnippets(text));
});

it("every block of YAML, TypeScript or JavaScript comes from a file in examples/", () => {
  const unmarked = WRITTEN.flatMap(({ path, text, tokens }) =>
    blocksIn(tokens, /^(ya?ml|tsx?|typescript|m?js|javascript)\b/)
      .filter(({ raw }) => !/<!-- from examples\/\S+ -->\n$/.test(text.slice(0, text.indexOf(raw))))
      .map((block) => `${path}: ${block.text}`),
  );

  expect(unmarked).toEqual([]);
});

it("every link leads to a file, and every anchor to a heading", () => {
  const anchorsIn = (path: string) =>
    PAGES.find((page) => page.path === path)?.tokens.flatMap((each) =>
      each.type === "heading" ? anchorOf(each.text) : [],
    );

  expect(LINKS.filter(({ to, anchor }) => !existsSync(to) || (anchor && !anchorsIn(to)?.includes(anchor)))).toEqual([]);
});

it("the README links to every page", () => {
  const linked = LINKS.filter(({ from }) => from === "README.md").map(({ to }) => to);

  expect(PAGES.map(({ path }) => path).filter((path) => path !== "README.md" && !linked.includes(path))).toEqual([]);
});

/** The words of each `troupe …` in a piece of shell, with what is in quotes as one word. */
function callsIn(shell: string): string[][] {
  const bare = shell.replace(/'[^']*'|"[^"]*"/g, "TEXT").replace(/(^|\s)#.*/g, "");
  const calls = bare.matchAll(/(?:^|[|&(;])\s*(?:\w+=\S+ )*troupe ([^|&;)>\n]+)/gm);

  return [...calls].map(([, words = ""]) => words.trim().split(/\s+/));
}

function flawsOf(words: string[], command: Command): string[] {
  const [first = "", ...rest] = words;
  const below = command.commands.find((each) => each.name() === first);

  if (below) return flawsOf(rest, below);
  if (!command.parent && !/^(--|[A-Z]+$)/.test(first)) return [`there is no command "${first}"`];

  // A group such as `tools` hands what it does not know to its default command.
  const options = [command, ...command.commands].flatMap((each) => each.options);
  const flags = ["--help", ...options.map(({ long }) => long)];
  return words.filter((word) => word.startsWith("--") && !flags.includes(word)).map((flag) => `there is no ${flag}`);
}

const flawsIn = (shell: string) =>
  callsIn(shell).flatMap((words) =>
    flawsOf(
      words,
      program(() => {}),
    ),
  );

it("a wrong command or flag in a line of shell is noticed", () => {
  expect(flawsIn("A=1 troupe rnu x\necho | troupe kb search b '--x' --limt 1 # --y\ntroupe show r --json")).toEqual([
    'there is no command "rnu"',
    "there is no --limt",
  ]);
});

it("every troupe command in a shell block exists, with its flags", () => {
  for (const { path, tokens } of WRITTEN) {
    for (const { text } of blocksIn(tokens, /^sh$/)) expect(flawsIn(text), `${path}:\n${text}`).toEqual([]);
  }
});
