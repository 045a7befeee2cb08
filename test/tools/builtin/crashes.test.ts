import { existsSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { loopIn } from "./loop.ts";
import { workspace } from "./workspace.ts";

/** Once its steps are used up the disk refuses every change, cleaning up included, as after a crash. */
const disk = vi.hoisted(() => ({ steps: Number.POSITIVE_INFINITY, journalIsElsewhere: false }));

vi.mock("node:fs/promises", async (original) => {
  const real = await original<typeof import("node:fs/promises")>();

  function mortal<Args extends unknown[], Result>(step: (...args: Args) => Promise<Result>) {
    return async (...args: Args): Promise<Result> => {
      if (disk.steps-- <= 0) throw new Error("crashed");
      return step(...args);
    };
  }

  async function open(...args: Parameters<typeof real.open>) {
    const file = await (args[1] === "wx" ? mortal(real.open) : real.open)(...args);
    // No power is cut here, so a flush is only one more place to die.
    return Object.assign(file, { writeFile: mortal(file.writeFile.bind(file)), sync: mortal(async () => {}) });
  }

  async function rename(from: string, to: string) {
    if (disk.journalIsElsewhere && from.includes("/.troupe/") !== to.includes("/.troupe/")) {
      throw Object.assign(new Error("cross-device link"), { code: "EXDEV", syscall: "rename" });
    }
    await real.rename(from, to);
  }

  const steps = [real.mkdir, real.mkdtemp, real.rm, real.rmdir, real.writeFile];
  const [mkdir, mkdtemp, rm, rmdir, writeFile] = steps.map((step) =>
    mortal(step as (...args: unknown[]) => Promise<unknown>),
  );
  return { ...real, open, rename: mortal(rename), mkdir, mkdtemp, rm, rmdir, writeFile };
});

type Project = ReturnType<typeof workspace>;
type Step = (project: Project) => Promise<unknown>;

const SAME_CALL = { key: "r1/step/1" };
const grow = ({ call }: Project) => call("edit_file", { path: "a", old_text: "x", new_text: "xy" }, SAME_CALL);
const create = ({ call }: Project) => call("write_file", { path: "in/b", content: "new" }, SAME_CALL);

/** A fresh project for each step that the call takes, in which the call died just before that step. */
async function* crashesOf(
  call: Step,
  { after, least = 15 }: { after?: Step; least?: number } = {},
): AsyncGenerator<Project> {
  for (let steps = 0; ; steps++) {
    const project = workspace({ a: "x" });
    await after?.(project);

    disk.steps = steps;
    const failure = await call(project).then(() => undefined, String);
    disk.steps = Number.POSITIVE_INFINITY;

    if (failure === undefined) return expect(steps).toBeGreaterThan(least);
    expect(failure).toBe("Error: crashed");
    yield project;
  }
}

const litterIn = ({ everything }: Project) => everything().filter((path) => /\.tmp$|\.drafts/.test(path));

describe.each([
  ["the journal's file system", false],
  ["another file system", true],
])("after a crash at any step, with the file on %s", (_, elsewhere) => {
  test("a repeated edit is made exactly once", async () => {
    disk.journalIsElsewhere = elsewhere;

    for await (const project of crashesOf(grow)) {
      expect(["x", "xy"]).toContain(project.read("a"));

      expect(await grow(project)).toEqual({ path: "a", replacements: 1 });
      expect(await grow(project)).toEqual({ path: "a", replacements: 1 });
      expect(project.read("a")).toBe("xy");
      expect(litterIn(project)).toEqual([]);
    }
  });

  test("a repeated write still says that it created the file", async () => {
    disk.journalIsElsewhere = elsewhere;

    for await (const project of crashesOf(create)) {
      if (existsSync(project.at("in/b"))) expect(project.read("in/b")).toBe("new");

      expect(await create(project)).toEqual({ path: "in/b", bytes: 3, created: true });
      expect(project.read("in/b")).toBe("new");
      expect(litterIn(project)).toEqual([]);
    }
  });

  test("a repeat never overwrites what somebody wrote after the change was recorded", async () => {
    disk.journalIsElsewhere = elsewhere;

    for await (const project of crashesOf(grow)) {
      const recorded = project.everything().some((path) => /\/\w{64}\/change\.json$/.test(path));
      const made = project.read("a") === "xy";
      project.write("a", "their x");

      const outcome = await grow(project).then(() => "done", String);

      expect(project.read("a")).toBe(recorded ? "their x" : "their xy");
      if (recorded && !made) expect(outcome).toContain("changed by somebody else");
      if (made && !elsewhere) expect(outcome).toBe("done");
      expect(litterIn(project)).toEqual([]);
    }
  });
});

test("a change that was made and then taken back by a person is not made again", async () => {
  disk.journalIsElsewhere = false;

  for await (const project of crashesOf(grow)) {
    if (project.read("a") !== "xy") continue;

    project.write("a", "x");
    await grow(project);
    expect(project.read("a")).toBe("x");
  }
});

describe("after a crash at any step of an undo", () => {
  const takeBack = ({ undo }: Project) => undo("write_file", { path: "a", content: "" }, SAME_CALL.key);

  test("a repeat puts the earlier content back", async () => {
    for await (const project of crashesOf(takeBack, { after: grow, least: 5 })) {
      expect(["x", "xy"]).toContain(project.read("a"));

      await takeBack(project);
      expect(project.read("a")).toBe("x");
      expect(litterIn(project)).toEqual([]);
    }
  });

  test("a repeat removes the created file and its folder", async () => {
    for await (const project of crashesOf(takeBack, { after: create, least: 5 })) {
      await takeBack(project);
      expect(existsSync(project.at("in"))).toBe(false);
    }
  });
});

describe("after a crash at any step of a loop's call", () => {
  const prepare = (project: Project) => loopIn(project).prepare({ protect: ["a"] });
  const check = (project: Project) => loopIn(project).check({ command: "grep -x x a" }, SAME_CALL);

  async function prepareAndMeddle(project: Project): Promise<void> {
    await prepare(project);
    project.write("a", "mine");
  }

  test("a repeated prepare leaves a whole snapshot", async () => {
    for await (const project of crashesOf(prepare, { least: 5 })) {
      await prepareAndMeddle(project);
      expect(await check(project)).toMatchObject({ passed: true, restored: ["a"] });
    }
  });

  test("a repeated check still reports what it put back, and loses nothing, even across file systems", async () => {
    disk.journalIsElsewhere = true;

    for await (const project of crashesOf(check, { after: prepareAndMeddle })) {
      expect(await check(project)).toMatchObject({ passed: true, restored: ["a"] });

      const kept = project.everything().filter((path) => path.includes(".kept"));
      expect(kept.map(project.read)).toContain("mine");
    }
  });
});
