import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseWords } from "../../../services/tools/builtin/shell/words.ts";
import { cases } from "../../support/property.ts";
import { workspace } from "./workspace.ts";

const allow = ["npm test", "git diff *", "cat *", "ls *.ts", "make && make install"];

test.each([
  ...["npm test", "  npm\t'test' ", 'n"p"m te\\st', "git diff", "git diff HEAD~1 -- src/*.ts", "ls *.ts"],
  ...["cat 'a; b' '$HOME' a#b", 'cat "a|b" é', "cat process.env .gitignore ./*"],
])("%j is allowed", async (command) => {
  expect(await workspace().approval("shell", { command }, { allow })).toBe(false);
});

test.each([
  ...["npm", "npm test x", "npm tests", "'npm test'", "git difftool", "./npm test", "ls '*.ts'", "ls a.ts", "ca? a"],
  ...["cat a; b", "cat a && b", "cat a | b", "cat a &", "cat a\nb", "cat a\\\nb", "cat a#;b", "make && make install"],
  ...["cat a > b", "cat < a", "cat $(b)", "cat `b`", 'cat "$(b)"', 'cat "`b`"', "cat $A", "cat $'a'", "A=1 cat a"],
  ...["cat ~/a", "cat {a,b}", "cat 'a", "cat a # b", "(cat a)", "cat a\r", " "],
  ...["cat .env", "cat a/.ENV.local", "cat .e''nv", "cat .e*", "cat .*", "cat .[e]nv", "cat [.]env", "cat .tr?upe/x"],
  ...["cat --file=.env", "cat -f.env", "git diff HEAD:.env", "cat .troupe/log", "cat notes"],
])("%j asks, and always would cover only that very command", async (command) => {
  const { approval, link } = workspace();
  link("notes", ".env");

  expect(await approval("shell", { command }, { allow })).toEqual({ reason: expect.any(String), scope: command });
});

/** What the real shell passes to a program for each of these argument lists. */
function argumentsSeen(lists: string[], cwd: string): string[][] {
  const script = ["show() { for a do printf '%s\\0' \"$a\"; done; echo; }", ...lists.map((list) => `show ${list}`)];
  const output = execFileSync("/bin/sh", {
    cwd,
    input: script.join("\n"),
    encoding: "utf8",
    env: { HOME: "/h", a: "A" },
  });

  return output
    .split("\n")
    .slice(0, -1)
    .map((line) => line.split("\0").slice(0, -1));
}

const textOf = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 5 });

test("whatever is parsed is what the shell would run", () => {
  const { dir } = workspace({ a: "", aa: "" });
  const noise = textOf(..."aa  \t\n'\"\\$`;&|<>(){}!#~=:,*?[]^%-é😀\u00a0");
  const piece = fc.oneof(
    noise,
    noise.map((text) => `'${text}'`),
    noise.map((text) => `"${text}"`),
    textOf(..."a #~=:\\"),
  );
  const parsed = fc
    .array(piece, { maxLength: 4 })
    .map((pieces) => pieces.join(""))
    .filter((list) => parseWords(`show ${list}`)?.every((word) => !word.globs) ?? false);

  fc.assert(
    fc.property(fc.array(parsed, { minLength: 100, maxLength: 100 }), (lists) => {
      const expected = lists.map((list) =>
        parseWords(`show ${list}`)
          ?.slice(1)
          .map((word) => word.text),
      );
      expect(argumentsSeen(lists, dir)).toEqual(expected);
    }),
    cases(50),
  );
});

test("whatever the shell would expand to a private name asks", async () => {
  const { dir, approval } = workspace({ ".env": "", "a/.env.a": "", ".troupe/a": "" });
  const glob = textOf(".", ".", "e", "nv", "t", "a/", "*", "*", "?", "[.]", "[e]", "[^a]", "'.'", "\\e", '""');
  const globs = fc.sample(glob, { seed: 1, numRuns: 6000 }).filter((glob) => !glob.includes("/.."));

  const seen = argumentsSeen(globs, dir);
  const revealing = globs.filter((_, index) => seen[index]?.some((path) => /(^|\/)\.(env|troupe)/.test(path)));

  expect(revealing.length).toBeGreaterThan(50);
  for (const glob of revealing) {
    expect(await approval("shell", { command: `cat ${glob}` }, { allow }), glob).toBeTruthy();
  }
});
