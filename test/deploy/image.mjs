// Carries out infra/Dockerfile without a container engine, then tries the result as the image's user.
// A temporary folder stands for each stage's root, and this machine's Node and compilers for its base image.
// With --reuse-binding, no install script runs, and SQLite's compiled driver comes from the checkout.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, join, relative, resolve } from "node:path";
import { parseArgs } from "node:util";
import picomatch from "picomatch";

const ROOT = resolve(import.meta.dirname, "../..");
const BINDING = "node_modules/better-sqlite3/build/Release/better_sqlite3.node";
const reusesBinding = parseArgs({ options: { "reuse-binding": { type: "boolean" } } }).values["reuse-binding"];

const scratch = mkdtempSync(join(tmpdir(), "troupe-image-"));
const stages = [];

const INSTRUCTIONS = {
  FROM(_stage, text) {
    const root = join(scratch, `stage-${stages.length}`);

    for (const folder of ["usr/local/bin", "tmp"]) mkdirSync(join(root, folder), { recursive: true });
    chmodSync(join(root, "tmp"), 0o1777);
    stages.push({ name: / AS (\S+)$/.exec(text)?.[1], root, workdir: "/", env: {} });
  },

  WORKDIR(stage, path) {
    stage.workdir = resolve(stage.workdir, path);
    mkdirSync(inside(stage, "."), { recursive: true });
  },

  COPY(stage, text) {
    const [, from, paths] = /^(?:--from=(\S+) )?(.*)$/.exec(text);
    const root = from ? stages.find(({ name }) => name === from).root : context;
    const sources = paths.split(" ").map((path) => join(root, path));
    const target = paths.split(" ").at(-1);

    for (const source of sources.slice(0, -1)) {
      const name = target.endsWith("/") && statSync(source).isFile() ? basename(source) : "";
      cpSync(source, join(inside(stage, target), name), { recursive: true, verbatimSymlinks: true });
    }
  },

  RUN(stage, command) {
    // It would change this machine, whose packages stand for the image's.
    if (command.startsWith("apt-get")) return;

    const compiles = /^npm ci(?!.*--ignore-scripts)/.test(command);
    const env = { ...process.env, npm_config_prefer_offline: "true", npm_config_ignore_scripts: reusesBinding };

    execFileSync("/bin/sh", ["-c", rooted(stage, command)], { cwd: inside(stage, "."), env, stdio: "inherit" });
    if (compiles && reusesBinding) cpSync(join(ROOT, BINDING), inside(stage, BINDING));
  },

  ENV(stage, text) {
    const [name, value] = text.split("=");
    stage.env[name] = rooted(stage, value);
  },

  USER: (stage, text) => Object.assign(stage, { user: text.split(":").map(Number) }),
  ENTRYPOINT: (stage, text) => Object.assign(stage, { entrypoint: JSON.parse(text) }),
  CMD: (stage, text) => Object.assign(stage, { command: JSON.parse(text) }),
};

function inside({ root, workdir }, path) {
  return join(root, resolve(workdir, path));
}

/** Moves every absolute path under the stage's root, so that no step touches this machine's own files. */
function rooted({ root }, text) {
  return text.replace(/(?<=^|[\s="'<>])\//g, `${root}/`);
}

function linesOf(file) {
  const lines = readFileSync(join(ROOT, file), "utf8")
    .replace(/^#.*\n/gm, "")
    .replaceAll("\\\n", " ")
    .split("\n");
  return lines.map((line) => line.trim().replace(/\s+/g, " ")).filter(Boolean);
}

/** What Docker would send to the builder: the last pattern that matches a path, or a folder above it, decides. */
function copyContext(target) {
  const patterns = linesOf(".dockerignore");
  const matches = (pattern, path) => picomatch.isMatch(path, [pattern, `${pattern}/**`], { dot: true });

  function filter(source) {
    const path = relative(ROOT, source);
    if (path === "" || patterns.some((pattern) => pattern.startsWith(`!${path}/`))) return true;
    return patterns.findLast((pattern) => matches(pattern.replace(/^!/, ""), path))?.startsWith("!") ?? true;
  }

  cpSync(ROOT, target, { recursive: true, filter });
}

function build() {
  for (const line of linesOf("infra/Dockerfile")) {
    const [, instruction, text] = /^(\S+) (.*)$/.exec(line);
    assert(instruction in INSTRUCTIONS, `This script cannot carry out ${instruction}. Add it to INSTRUCTIONS.`);

    console.log(line);
    INSTRUCTIONS[instruction](stages.at(-1), text);
  }
  return stages.at(-1);
}

/** Only root can become the image's user. Anyone else stays who they are. */
function launchIn(image) {
  const [uid, gid] = image.user ?? [];
  assert(uid > 0, "The image must name a user other than root, by number.");

  const PATH = [inside(image, "/usr/local/bin"), process.env.PATH].join(delimiter);
  return {
    cwd: inside(image, "."),
    env: { PATH, TMPDIR: inside(image, "/tmp"), ...image.env },
    encoding: "utf8",
    stdio: "pipe",
    ...(process.getuid() === 0 && { uid, gid }),
  };
}

/** For packages that cannot be imported by their bare name. */
const ENTRIES = { "@modelcontextprotocol/sdk": "@modelcontextprotocol/sdk/client/index.js" };

function checkDependencies(image) {
  const cwd = inside(image, "/opt/troupe");
  const { packages } = JSON.parse(readFileSync(join(ROOT, "package-lock.json"), "utf8"));

  const strays = Object.keys(packages).filter(
    (path) => packages[path].dev && existsSync(join(cwd, path, "package.json")),
  );
  assert.deepEqual(strays, [], "The image holds development dependencies.");

  // Most are loaded lazily, so a run would not miss them.
  const imports = Object.keys(packages[""].dependencies).map((name) => `await import("${ENTRIES[name] ?? name}");`);
  execFileSync("node", ["--input-type=module", "--eval", imports.join("")], { ...launchIn(image), cwd });
}

function checkTour(image) {
  const [program, ...args] = [...image.entrypoint, "tour", "--json"];
  assert.equal(JSON.parse(execFileSync(program, args, launchIn(image))).status, "completed");
}

async function checkDefaultCommand(image) {
  const launch = launchIn(image);
  const [program, ...args] = [...image.entrypoint, ...image.command];

  cpSync(join(ROOT, "examples/refund/plugins"), join(launch.cwd, "plugins"), { recursive: true });
  cpSync(join(ROOT, "examples/refund/troupe.yaml"), join(launch.cwd, "troupe.yaml"));
  chmodSync(launch.cwd, 0o777);

  const host = spawn(program, args, { ...launch, timeout: 60_000, killSignal: "SIGKILL" });
  let log = "";
  host.stderr.on("data", (text) => {
    log += text;
    if (log.includes('"msg":"hosting"') && !host.killed) host.kill("SIGTERM");
  });

  const [status] = await once(host, "close");
  assert.equal(status, 0, log);
  assert.doesNotMatch(log, /"level":(40|"warn")/);
}

const context = join(scratch, "context");

try {
  chmodSync(scratch, 0o755);
  copyContext(context);
  const image = build();

  // The last stage must stand alone.
  for (const folder of [context, ...stages.slice(0, -1).map(({ root }) => root)]) rmSync(folder, { recursive: true });

  checkDependencies(image);
  checkTour(image);
  await checkDefaultCommand(image);
  console.log(`The image's files work, as user ${launchIn(image).uid ?? process.getuid()} on Node ${process.version}.`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
