import { chmodSync, existsSync, mkdirSync, readdirSync, readlinkSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { isProtected } from "../../services/tools/builtin/folder/protected.ts";
import { folder, write } from "../support/folder.ts";
import { hasGit } from "../tools/builtin/workspace.ts";
import { commitAll, git, hasSandbox, PATIENTLY, sandboxed } from "./stage.ts";

const PROTECTED = [
  ...["troupe.yaml", "troupe.prod.yml", "agents/a.yaml", "workflows/w.yaml", "prompts/p.md", "plugins/p.js"],
  ...[".env", ".env.local", "app/[a b]/.ENV", ".troupe/log.db", ".git/hooks/pre-commit", "app/.git/config"],
  ...["node_modules/a/index.js", "app/node_modules/a.js"],
];
const WRITE_ALL = PROTECTED.map((path) => `mkdir -p "$(dirname '${path}')"; echo new > '${path}'`).join("; ");
const filled = (text: string) => Object.fromEntries(PROTECTED.map((path) => [path, text]));
const outsideStore = (paths: string[]) => paths.filter((path) => !path.startsWith(".troupe"));

describe.skipIf(!hasSandbox)("files in the sandbox (needs bubblewrap)", () => {
  it("may be made, edited, moved and removed, with nothing else left behind", async () => {
    const { sh, everything, read } = sandboxed({ "a.txt": "old", "dist/x": "", "src/plugins/p.js": "" });
    const command = "sed -i s/old/new/ a.txt && rm -r dist && mv src lib && mkdir lib/agents && touch ~/a /tmp/a";

    expect(await sh(command)).toBe("");
    expect(read("a.txt")).toBe("new");
    expect(everything()).toEqual(["a.txt", "lib", "lib/agents", "lib/plugins", "lib/plugins/p.js", "troupe.yaml"]);
  });

  it("are out of sight beside the folder and at home, through links too, but for the tools on PATH", async () => {
    const home = folder({ ".ssh/id": "secret", ".kit/token": "secret", ".kit/lib/word": "hello" });
    write(home, { ".kit/bin/greet": "#!/bin/sh\ncat ~/.kit/lib/word" });
    chmodSync(join(home, ".kit/bin/greet"), 0o755);

    const { sh, outside, link } = sandboxed({}, {}, { HOME: home, PATH: `${home}/.kit/bin:${home}:/usr/bin:/bin` });
    write(outside, { note: "secret" });
    link("out", outside);

    const output = await sh("greet; cat ../note out/note ~/.ssh/id ~/.kit/token; touch ../new ~/new ~/.kit/bin/new");

    expect(output).toContain("hello");
    expect(output).not.toContain("secret");
    expect([join(outside, "new"), join(home, "new"), join(home, ".kit/bin/new")].filter(existsSync)).toEqual([]);
  });

  it("cannot be read if they are private, at any depth, by any name", async () => {
    const names = [".env", "a/b/.env.local", ".troupe/log.db", "node_modules/x/.env", "real", "shut/.env"];
    const { sh, link, at } = sandboxed({ ...Object.fromEntries(names.map((name) => [name, "secret"])), open: "plain" });
    link("a/.env", "../real");
    link("alias", ".env");
    chmodSync(at("shut"), 0o000);

    const output = await sh("chmod 700 shut; ln .env hard; grep -R . .");
    chmodSync(at("shut"), 0o700);

    expect(output).toContain("plain");
    expect(output).not.toContain("secret");
  });

  it("cannot be changed, removed or moved with a parent if they are protected", async () => {
    const { sh, read, everything } = sandboxed(filled("old"));
    const before = everything();

    const output = await sh(`${WRITE_ALL}; mv app moved; mv plugins moved; rm -rf .git app troupe.yaml`);

    expect(output).toMatch(/Read-only file system.*say so in needs/s);
    expect(PROTECTED.filter((path) => !isProtected(path) || read(path) !== "old")).toEqual([]);
    expect(everything()).toEqual(before);
  });

  it("cannot be created under a protected name: Troupe's own at no moment, and the rest not for good", async () => {
    const { sh, everything } = sandboxed();

    const output = await sh(`${WRITE_ALL}; chmod 100 app; echo "seen: $(find plugins agents .env .git -type f)."`);

    expect(output).toContain("seen: .");
    expect(output).toMatch(/moved to \.troupe\/displaced\/: .*troupe\.prod\.yml/);
    expect(outsideStore(everything())).toEqual(["app", "app/[a b]", "troupe.yaml"]);
    expect(everything()).toContainEqual(expect.stringMatching(/^\.troupe\/displaced\/.*\/\.env\.local\.kept$/));
  });

  it("cannot make a project of a plain folder", async () => {
    const { sh, at, everything } = sandboxed();
    rmSync(at("troupe.yaml"));

    const output = await sh("echo a | tee troupe.yaml troupe.yml; mkdir plugins; echo seen: $(find . -type f).");

    expect(output).toContain("seen: .\n");
    expect(outsideStore(everything())).toEqual([]);
  });

  it("stay guarded for one command when another ends", async () => {
    const { sh, at, write, everything } = sandboxed();
    const first = sh("touch begun; until [ -e gate ]; do sleep 0.02; done; mkdir -p plugins; touch plugins/p.js");

    await expect.poll(() => existsSync(at("begun")), PATIENTLY).toBe(true);
    await sh("true");
    write("gate", "");

    expect(await first).toContain("Read-only file system");
    expect(everything()).toEqual(["begun", "gate", "troupe.yaml"]);
  });

  it("keep a protected link, and the user's own empty folders", async () => {
    const { sh, link, at, read } = sandboxed({ "vendor/a.js": "old" });
    link("node_modules", "vendor");
    mkdirSync(at("plugins"));

    await sh("echo new > node_modules/a.js; rm node_modules; mkdir node_modules");

    expect([readlinkSync(at("node_modules")), read("vendor/a.js")]).toEqual(["vendor", "old"]);
    expect(existsSync(at("plugins"))).toBe(true);
  });

  it("of a loop cannot be changed, even with approval", async () => {
    const { sh, read } = sandboxed({ "test/a.sh": "old", "src/a": "old" });
    const context = { protect: ["test/"], approved: true };

    await sh("echo new | tee test/a.sh src/a; mv test gone", { needs: ["protected"] }, context);
    expect([read("test/a.sh"), read("src/a")]).toEqual(["old", "new\n"]);
  });

  it("include those that the settings add, without the project's private ones", async () => {
    const [shared, cache] = [folder({ note: "hello" }), folder()];
    const { sh } = sandboxed({ ".env": "secret" }, { read: [shared, "..", "../absent"], write: [cache] });

    const output = await sh(`cat ${shared}/note .env; touch ${shared}/new ${cache}/new`);

    expect(output).toMatch(/hello(?!secret)/);
    expect([readdirSync(shared), readdirSync(cache)]).toEqual([["note"], ["new"]]);
  });

  it("are refused past the limit of guarded paths", async () => {
    const { sh } = sandboxed(Object.fromEntries(Array.from({ length: 901 }, (_, at) => [`.env${at}`, ""])));
    expect(await sh("true")).toContain("can guard 900 paths");
  });

  it("serve npm and Vitest, whose caches are not kept", async () => {
    const modules = realpathSync(new URL("../../node_modules", import.meta.url));
    const files = {
      ".env": "A=b",
      "node_modules/.bin/other": "",
      "package.json": JSON.stringify({ type: "module", scripts: { test: "vitest run" } }),
      "vitest.config.js": "export default {};",
      "a.test.js": 'import { test } from "vitest"; test("passes", () => {});',
    };
    const { sh, link, everything } = sandboxed(files, { read: [modules] });
    for (const name of ["vitest", ".bin/vitest"]) link(`node_modules/${name}`, join(modules, name));
    const before = everything();

    expect(await sh("NO_COLOR=1 npm test")).toMatch(/^(?!The command).*1 passed/s);
    expect(everything()).toEqual(before);
  });

  describe.skipIf(!hasGit)("with git", () => {
    it("can be compared, and committed as the user only when that is granted", async () => {
      const home = folder({ ".gitconfig": "[user]\nname = Ada\nemail = ada@example.com" });
      const { sh, dir, at } = sandboxed({ a: "old\n" }, {}, { HOME: home });
      const allowed = { allow: ["git commit *", "touch *"] };
      commitAll(dir);

      expect(await sh("echo new > a; git status --short")).toBe(" M a\n");
      expect(await sh("git commit -qam Change", {}, allowed)).toContain("Read-only file system");
      expect(await sh("git commit -qam Change", { needs: ["protected"] }, allowed)).toBe("");
      expect(git(dir, "log", "-1", "--format=%an %s")).toBe("Ada Change\n");

      await sh("touch plugins/p.js", { needs: ["protected"] }, allowed);
      await sh("mkdir -p plugins; touch plugins/p.js", { needs: ["protected"] }, { approved: true });
      expect(existsSync(at("plugins"))).toBe(false);
    });

    it("are not committed as empty because they are hidden", async () => {
      const { sh, dir } = sandboxed({ ".env.example": "KEY=\n", a: "" });
      commitAll(dir);

      await sh(
        "git -c user.name=A -c user.email=a@b.c commit -am Change",
        { needs: ["protected"] },
        { approved: true },
      );
      expect(git(dir, "show", "HEAD:.env.example")).toBe("KEY=\n");
    });

    it("of a worktree come with its repository and the project's packages, and no more", async () => {
      const { sh, dir, at, write, read } = sandboxed({ a: "old\n" });
      commitAll(dir);
      git(dir, "worktree", "add", "-q", ".troupe/worktrees/r");
      for (const name of [".env", ".troupe/log.db", "draft"]) write(name, "secret");
      write("node_modules/p/index.js", "console.log('found')");

      const command = `node -e 'require("p")'; echo new | tee a ${dir}/a; git status --short; grep -r secret ${dir}`;
      const output = await sh(command, {}, { dir: at(".troupe/worktrees/r") });

      expect(output).toMatch(/found.* M a/s);
      expect(output).not.toContain("secret");
      expect(read("a")).toBe("old\n");
    });

    it("of a repository around the project can be read, but for the private ones", async () => {
      const { sh, outside } = sandboxed({ a: "" });
      write(outside, { "other/b": "plain", ".gitignore": ".env", "other/.env": "secret" });
      commitAll(outside);

      expect(await sh("git status --short; cat ../other/b ../other/.env")).toBe("plain");
      expect(await sh("touch ../other/b")).toContain("Read-only file system");
    });
  });
});
