// The project under trial. Its model is scripted.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const LIBRARY = new URL("../../dist/index.js", import.meta.url).href;

const call = (tool: string, n: number) => ({ tool, input: { n } });
const turn = (...calls: object[]) => ({ delay: "20ms", text: "On it.", calls });
const step = (tool: string, n: number, ...needs: string[]) => ({ tool, with: { n }, needs });

const FILES = {
  // The limit is never reached, but its books are kept.
  "troupe.yaml": { model: "script/script.yaml", providers: { script: { requests_per_minute: 100_000 } } },
  "script.yaml": {
    replies: [
      { agent: "clerk", turns: [turn(call("pay", 3)), "Paid."] },
      {
        agent: "payer",
        turns: [
          turn(call("pay", 1), call("look", 0)),
          turn(call("wire", 2)),
          turn({ tool: "ask_user", input: { question: "Once more?" } }),
          turn(call("pay", 3)),
          "Paid.",
        ],
      },
    ],
  },
  "agents/clerk.yaml": { instructions: "Pay.", tools: ["pay"] },
  "agents/payer.yaml": { instructions: "Pay.", tools: ["pay", "wire", "look", "ask_user"] },
  "workflows/order.yaml": {
    steps: {
      deposit: step("pay", 1),
      looks: { tool: "look", for_each: "{{ input.items }}", with: { n: "{{ item }}" } },
      pause: { sleep: "200ms", needs: ["deposit"] },
      check: { approval: "Go on?", needs: ["pause", "looks"] },
      clerk: { agent: "clerk", task: "Pay.", needs: ["check"] },
      balance: step("pay", 2, "check"),
    },
    output: "Paid.",
  },
};

/** Writes the project to `dir`, and beside it, in `programs`, what runs inside its processes. */
export async function writeProject(dir: string, programs: string): Promise<void> {
  for (const [name, content] of Object.entries(FILES)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), JSON.stringify(content));
  }

  await compile("bank", join(dir, "plugins"));
  await compile("member", programs);
  await compile("shifted-clock", programs);
}

/** They are typed against the source, and run against the build. */
async function compile(name: string, folder: string): Promise<void> {
  await build({
    entryPoints: [fileURLToPath(new URL(`inside/${name}.ts`, import.meta.url))],
    outfile: join(folder, `${name}.mjs`),
    bundle: true,
    format: "esm",
    platform: "node",
    plugins: [
      {
        name: "built library",
        setup: (built) => built.onResolve({ filter: /system\/index\.ts$/ }, () => ({ path: LIBRARY, external: true })),
      },
    ],
  });
}
