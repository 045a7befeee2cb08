import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { hasGit, workspace } from "./workspace.ts";

const empty = (...paths: string[]) => Object.fromEntries(paths.map((path) => [path, ""]));

async function listed({ call }: ReturnType<typeof workspace>, input: object = {}): Promise<string[]> {
  const { files } = await call<{ files: { path: string }[] }>("list_files", input);
  return files.map(({ path }) => path);
}

test("one call finds the three largest source files", async () => {
  const { call } = workspace({
    "a.ts": "1",
    "src/b.ts": "22",
    "src/deep/c.js": "333",
    "z.ts": "4444",
    "data.csv": "55555",
    "node_modules/x/big.js": "666666",
    ".git/big.js": "7777777",
  });

  expect(await call("list_files", { pattern: "*.{ts,js}", sort: "size", limit: 3 })).toEqual({
    files: [
      { path: "z.ts", bytes: 4 },
      { path: "src/deep/c.js", bytes: 3 },
      { path: "src/b.ts", bytes: 2 },
    ],
    total: 4,
    note: expect.stringContaining("3 of 4"),
  });
});

test.skipIf(!hasGit)("nested .gitignore files hide exactly what they hide from git (needs git)", async () => {
  const project = workspace({
    ".gitignore": "*.log\r\nbuild/\n/top\ncache/*\n!cache/keep\n",
    "pkg/.gitignore": "!keep.log\n!build/\n/local\n",
    ...empty("a.log", "B.LOG", "top", "build/x", "cache/x", "cache/keep", "...", "#odd [name]/x"),
    ...empty("pkg/top", "pkg/keep.log", "pkg/b.log", "pkg/local", "pkg/in/local", "pkg/build/x", "pkg/build/y.log"),
  });
  const git = (...args: string[]) => execFileSync("git", args, { cwd: project.dir, encoding: "utf8", stdio: "pipe" });
  git("init");
  const untracked = git(
    "-c",
    "core.ignoreCase=false",
    "ls-files",
    "-z",
    "--others",
    "--exclude-per-directory=.gitignore",
  );

  expect(await listed(project)).toEqual(untracked.split("\0").filter(Boolean).sort());
});

test("an ignored folder is listed when asked for by name, and outer rules still apply in it", async () => {
  const project = workspace({ ".gitignore": "dist\n*.map", ...empty("dist/in/a.js", "dist/in/a.map") });
  expect(await listed(project, { path: "dist/in" })).toEqual(["dist/in/a.js"]);
});

test("a pattern may start from the working folder or from path, or be negated", async () => {
  const project = workspace(empty("src/in/a.ts", "src/b.md"));

  for (const pattern of ["src/**/*.ts", "in/*.ts", "!*.md"]) {
    expect(await listed(project, { path: "src", pattern })).toEqual(["src/in/a.ts"]);
  }
});

test("a catastrophic pattern is given up on", async () => {
  const project = workspace(empty("a".repeat(200)));
  await expect(listed(project, { pattern: `${"*a".repeat(30)}b` })).rejects.toThrow("takes too long");
});
