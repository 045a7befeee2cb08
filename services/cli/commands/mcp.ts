import { statSync } from "node:fs";
import { Writable } from "node:stream";
import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { Problem } from "../../../commands/problem.ts";
import { parsed } from "../../../commands/validation.ts";
import { Duration } from "../../../events/duration.ts";
import { Catalogue } from "../../mcp/catalogue.ts";
import { mcpServer } from "../../mcp/server.ts";
import { createServices } from "../../system/services.ts";
import { Troupe } from "../../system/troupe.ts";
import { clip } from "../../text/clip.ts";
import { exposeDotenv, interruption } from "../process.ts";
import { EXIT, printJson, say } from "../terminal/output.ts";

interface Options {
  dir?: string;
  only?: string[];
  wait: string;
  maxCost?: number;
  json?: boolean;
}

export async function mcp({ dir, only, maxCost, json, ...options }: Options): Promise<number> {
  const wait = parsed(Duration, options.wait, "--wait");
  const stop = interruption();

  if (dir !== undefined) enter(dir);
  exposeDotenv();

  const { output, release } = reserveStdout();
  const services = await createServices({ drives: json ? "none" : "own" }).catch((error: unknown) => {
    release();
    throw error;
  });
  const { project, clock, scrub } = services;
  const troupe = new Troupe(services, "mcp");
  const catalogue = new Catalogue({ troupe, project, clock, only, wait, maxCost });

  try {
    for (const warning of troupe.warnings) say(`warning: ${warning}`);
    if (!project.settings.isProject) say(`warning: ${project.dir} has no troupe.yaml. Name the project with --dir.`);
    await catalogue.check();

    if (!json) return await serve(mcpServer(catalogue, scrub), output, stop);

    release();
    printJson((await catalogue.offers()).map(({ tool }) => tool));
    return EXIT.done;
  } finally {
    await troupe.close().finally(release);
  }
}

/** Until the client goes away, or a signal comes. */
async function serve(server: Server, output: Writable, stop: AbortSignal): Promise<number> {
  const ended = new Promise<number>((resolve) => {
    const leave = (): void => resolve(EXIT.done);

    if (stop.aborted) leave();
    stop.addEventListener("abort", leave);
    process.stdin.once("end", leave).once("close", leave);
    output.on("error", leave);

    // The transport closes by itself only over a message that is too long.
    server.onclose = () => resolve(EXIT.failed);
  });

  server.onerror = (error) => say(`warning: ${clip(error.message, 200)}`);
  await server.connect(new StdioServerTransport(process.stdin, output));
  if (process.stdin.isTTY) say("Serving MCP on standard input. This is for a client to start: see troupe mcp --help");

  return ended.finally(() => server.close());
}

/** Clients start a server in a folder of their own choosing, and plugins expect the project's. */
function enter(dir: string): void {
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Problem("invalid", `--dir: there is no folder ${dir}. Give the full path of the project.`);
  }
  process.chdir(dir);
}

/** Until the release, only `output` reaches standard output. What a plugin writes there goes to standard error. */
function reserveStdout(): { output: Writable; release(): void } {
  const { stdout, stderr } = process;
  const write = stdout.write.bind(stdout);
  const output = new Writable({ write: (chunk, _encoding, done) => void write(chunk, done) });

  // The SDK adds a listener for each message that waits for a slow client.
  output.setMaxListeners(0);
  stdout.write = stderr.write.bind(stderr);

  return {
    output,
    release() {
      stdout.write = write;
    },
  };
}
