// Prints the time and the bytes of each quarter of a long conversation in a small window.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createTroupe, defineAgent, defineProvider, defineTool, z } from "../../dist/index.js";

const [TURNS, QUARTER] = [2000, 500];
const times = [];
let looks = 0;

/** A scripted model that answers at once. It has a price, so that each call is reserved and settled. */
const provider = defineProvider({
  name: "instant",
  models: { "*": { window: 8000, price: { input: 0.01, output: 0.01 } } },

  generate({ agent, messages, replies }) {
    const usage = { input: Math.ceil(JSON.stringify(messages).length / 4), output: 20 };
    if (agent !== "compactor" && replies % QUARTER === 0) times.push(performance.now());

    const isCalling = agent !== "compactor" && replies < TURNS;
    return { usage, parts: [isCalling ? { type: "call", tool: "look", input: {} } : { type: "text", text: "Done." }] };
  },
});

const plugins = [
  provider,
  defineTool({
    name: "look",
    description: "Looks",
    readOnly: true,
    input: z.object({}),
    // Equal results would be taken for a stuck agent.
    run: () => `${++looks} `.padEnd(1000, "word "),
  }),
  defineAgent({ name: "a", instructions: "Look.", tools: ["look"], limits: { turns: TURNS + 1 } }),
];

const dir = mkdtempSync(join(process.env.BENCH_DIR ?? tmpdir(), "troupe-bench-"));
const troupe = await createTroupe({ dir, plugins, model: "instant/m" });

try {
  const run = await troupe.start({ agent: "a", task: "Look." });
  const { error } = await run.result();
  if (error) throw new Error(error);

  const bytes = [];
  for await (const event of run.events()) {
    if (event.type === "agent.turn.started" && event.data.turn % QUARTER === 1) bytes.push(0);
    if (bytes.length > 0) bytes[bytes.length - 1] += JSON.stringify(event).length;
  }

  const each = times.slice(1).map((time, index) => ((time - times[index]) / QUARTER).toFixed(1));
  const sizes = bytes.slice(0, 4).map((count) => (count / 1e6).toFixed(2));
  console.log(`talk    2,000 turns, by quarter ${each.join(", ")} ms a turn; ${sizes.join(", ")} MB of events`);
} finally {
  await troupe.close();
  rmSync(dir, { recursive: true, force: true });
}
