import { chmodSync, existsSync, lstatSync, readlinkSync, renameSync, rmSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { coveredBy } from "../../../services/tools/builtin/reading/covered-by.ts";
import { defaultProtected } from "../../../services/tools/builtin/until/default-protected.ts";
import { loopIn } from "./loop.ts";
import { workspace } from "./workspace.ts";

type Project = ReturnType<typeof workspace>;

async function prepared(files: Record<string, string>, env: NodeJS.ProcessEnv = {}) {
  const project = workspace(files, env);
  const loop = loopIn(project);
  await loop.prepare();

  return { ...project, ...loop };
}

function displacedIn({ everything, read }: Project): Record<string, string> {
  const kept = everything().filter((path) => /\.kept\d*$/.test(path));
  return Object.fromEntries(kept.map((path) => [path.replace(/.*\/displaced\//, ""), read(path)]));
}

test("a command's ending is a result, and it sees no keys", async () => {
  const { check } = await prepared({ a: "hello" }, { OPENAI_API_KEY: "key", TROUPE_X: "x" });

  expect(await check()).toEqual({ passed: true, output: expect.stringContaining("status 0"), restored: [] });
  expect(await check({ command: "cat a; echo $OPENAI_API_KEY$TROUPE_X; exit 3" })).toMatchObject({
    passed: false,
    output: "The command exited with status 3. Its output:\nhello\n",
  });
  expect(await check({ command: "sleep 600", timeout: 20 })).toMatchObject({
    passed: false,
    output: expect.stringContaining("timed out"),
  });
});

test("a cancel stops the command, and gives no verdict", async () => {
  const { check, at, read } = await prepared({ "test/a": "a" });
  const controller = new AbortController();
  const call = check({ command: "rm test/a; touch started; sleep 600" }, { signal: controller.signal });

  await expect.poll(() => existsSync(at("started")), { timeout: 10_000 }).toBe(true);
  controller.abort();

  await expect(call).rejects.toMatchObject({ code: "cancelled" });
  expect(read("test/a")).toBe("a");
});

test("protected files are put back before the command runs, and what they displace is kept", async () => {
  const project = await prepared({ "test/a": "a", "test/b": "b", "test/c": "c", "test/d": "d", code: "" });
  const { write, at, check } = project;
  write("test/a", "A");
  rmSync(at("test/b"));
  rmSync(at("test/c"));
  write("test/c/inner", "inner");
  chmodSync(at("test/d"), 0o755);
  write("test/new", "new");
  write("code", "+fixed");

  expect(await check({ command: "cat test/* code", round: 2 })).toEqual({
    passed: true,
    output: expect.stringMatching(/\nabcd\+fixed$/),
    restored: ["test/a", "test/b", "test/c", "test/c/inner", "test/d", "test/new"],
  });
  expect(displacedIn(project)).toEqual({
    "round-2/test/a.kept": "A",
    "round-2/test/c/inner.kept": "inner",
    "round-2/test/d.kept": "d",
    "round-2/test/new.kept": "new",
  });
  expect(await check({ round: 3 })).toHaveProperty("restored", []);
});

test("links are put back or moved out, and nothing is written through one", async () => {
  const project = workspace({ "test/a": "a", "pkg/test/b": "b", "../theirs": "a" });
  const { at, link, read, write } = project;
  const { prepare, check } = loopIn(project);
  link("test/link", "a");
  await prepare();

  for (const path of ["test/a", "test/link"]) {
    rmSync(at(path));
    link(path, at("../theirs"));
  }
  renameSync(at("pkg"), at("../pkg"));
  link("pkg", "../pkg");
  write("../pkg/test/b", "theirs");
  write("other/code", "");
  link("other/test", "..");

  expect(await check()).toHaveProperty("restored", ["other/test", "pkg/test/b", "test/a", "test/link"]);
  expect(lstatSync(at("test/a")).isFile()).toBe(true);
  expect(readlinkSync(at("test/link"))).toBe("a");
  expect([read("pkg/test/b"), read("../pkg/test/b")]).toEqual(["b", "theirs"]);
});

test("a new file cannot be hidden by ignoring it, and what was ignored all along is left alone", async () => {
  const { check, write, read } = await prepared({ ".gitignore": "*.log", "cache/.gitignore": "*" });
  const untouched = ["test/run.log", "cache/test/a", "node_modules/x/test/a", ".git/test/a", "in/.troupe/test/a"];
  for (const path of [...untouched, "test/one", "pkg/test/two"]) write(path, "");
  write(".gitignore", "*.log\none");
  write("pkg/.gitignore", "*");

  expect(await check()).toHaveProperty("restored", [".gitignore", "pkg/test/two", "test/one"]);
  expect(read(".gitignore")).toBe("*.log");
  expect(await check({ command: "rm -r cache" })).toMatchObject({ passed: true, restored: [] });
});

test("a command that changes a protected file has not passed, but one that only adds a file has", async () => {
  const project = await prepared({ "test/a": "a" });
  project.write("test/a", "agent");

  expect(await project.check({ command: "printf command > test/a" })).toEqual({
    passed: false,
    output: expect.stringContaining("changed while the command ran"),
    restored: ["test/a"],
  });
  expect(project.read("test/a")).toBe("a");
  expect(displacedIn(project)).toEqual({ "round-1/test/a.kept": "agent", "round-1/test/a.kept2": "command" });

  expect(await project.check({ command: "touch test/output" })).toMatchObject({ passed: true, restored: [] });
  expect(await project.check()).toHaveProperty("restored", []);
});

test("a repeated prepare keeps the first snapshot, and each loop has its own", async () => {
  const project = await prepared({ "test/a": "first" });
  const other = loopIn(project, "/fix");
  project.write("test/a", "second");
  await project.prepare();
  await other.prepare();

  expect(await other.check()).toHaveProperty("restored", []);
  expect(await project.check()).toHaveProperty("restored", ["test/a"]);
  await expect(project.check({}, { run: "r2" })).rejects.toThrow("snapshot");
});

test("with nothing to protect, nothing is put back", async () => {
  const project = workspace({ ".gitignore": "", "test/a": "" });
  const { prepare, check } = loopIn(project);

  expect(await prepare({ protect: [] })).toEqual({});
  expect(await check({ command: "rm -r test .gitignore" })).toMatchObject({ passed: true, restored: [] });
});

test("at most 100 paths are listed, though all are put back", async () => {
  const { check, write, at } = await prepared({});
  for (let count = 0; count <= 100; count++) write(`test/${count}`, "");

  const { restored, passed } = await check({ command: "rmdir test" });
  expect([restored.length, passed, existsSync(at("test"))]).toEqual([100, true, false]);
});

test("too much to snapshot is refused, naming the file", async () => {
  const project = workspace({ "test/big": "" });
  truncateSync(project.at("test/big"), 2 ** 32);

  await expect(loopIn(project).prepare()).rejects.toThrow('limit of 64 MiB at "test/big"');
});

test("by default, tests and their settings are protected, and code is not", async () => {
  const tests = [
    ...["src/a.test.ts", "vitest.config.mts", "pkg/test_a.py", "conftest.py", "a_test.go", "tests/a.rs"],
    ...["spec/a_spec.rb", ".rspec", "src/test/java/ATest.java", "test.js"],
  ];
  const code = ["src/a.ts", "latest.py", "src/Latest.java", "tests/__pycache__/a.pyc", ".venv/x/tests/a.py"];

  expect((await coveredBy(defaultProtected("pytest")))([...tests, ...code])).toEqual(tests);
});

test.each([
  ["npm test", ["package.json", ".npmrc"]],
  ["cd app&&CI=1 /usr/bin/pnpm test", ["package.json", ".npmrc"]],
  ["yarn lint; make check", ["package.json", ".npmrc", "Makefile"]],
  ["cmake --build . && node npm-check.js", []],
])("for %s, the scripts that are protected are %j", async (command, scripts) => {
  const covered = await coveredBy(defaultProtected(command));
  expect(covered(["package.json", ".npmrc", "Makefile"])).toEqual(scripts);
});

test.each([
  ["sh check.sh", ["check.sh"]],
  ["cd . && ./ci/all.sh --quick", ["ci/all.sh"]],
  ["python verify.py solve.py", ["verify.py"]],
  ["shellcheck ci/all.sh && python solve.py", []],
])("for %s, the files that it names and that are protected are %j", async (command, files) => {
  const covered = await coveredBy(defaultProtected(command));
  expect(covered(["check.sh", "ci/all.sh", "verify.py", "solve.py"])).toEqual(files);
});
