// One measurement in a fresh process: `node jobs.mjs JOB DIR [ARGUMENT…]` prints its figures as JSON.
import { setTimeout } from "node:timers/promises";
import { createTroupe } from "../../../dist/index.js";
import { writeProject } from "../folder.mjs";
import { open } from "../race/troupe.mjs";
import { indexes, TOOLS } from "../workloads.mjs";
import { converse } from "./conversation.mjs";

const IDLE_SECONDS = 10;

const peak = () => process.resourceUsage().maxRSS / 1024;

const JOBS = {
  /** All start at once. Each calls a tool and then answers, and `concurrency` of them may be asking the model. */
  async flight(dir, count, modelUrl, concurrency) {
    const settings = {
      model: "openai/scripted",
      models: { "openai/scripted": { price: { input: 1, output: 1 } } },
      providers: { openai: { concurrency: Number(concurrency) } },
    };
    const agent = { instructions: "Use the tool.", tools: ["kilobyte"] };
    writeProject(dir, { "troupe.yaml": settings, "plugins/tools.js": TOOLS, "agents/user.yaml": agent });

    const troupe = await createTroupe({ dir, capacity: count, env: { OPENAI_BASE_URL: modelUrl } });
    const finish = async () => (await troupe.start({ agent: "user", task: "1" })).result();
    const wrong = (await Promise.all(indexes(count).map(finish))).find(({ output }) => output !== "1024");
    if (wrong) throw new Error(`an agent ended with: ${wrong.error ?? wrong.output}`);

    await troupe.close();
    return { mebibytes: peak() };
  },

  /** Leaves runs waiting, half of them for a person and half for a timer. */
  async park(dir, count) {
    writeProject(dir, {
      "workflows/w0.yaml": { steps: { ask: { approval: "Go on?" } } },
      "workflows/w1.yaml": { steps: { rest: { sleep: "24h" } } },
    });
    const troupe = await createTroupe({ dir });

    for (let made = 0; made < count; made += 500) {
      await Promise.all(indexes(500).map((index) => troupe.start({ workflow: `w${index % 2}` })));
    }

    const [{ waiting }] = await troupe.sql("SELECT count(*) AS waiting FROM runs WHERE status = 'waiting'");
    if (waiting !== count) throw new Error(`only ${waiting} are waiting`);

    await troupe.close();
    return {};
  },

  /** A process that answers for every run, as a server does. */
  async host(dir) {
    const troupe = await createTroupe({ dir, drives: "all" });
    await (await troupe.start({ workflow: "w0" })).result();
    const startUp = performance.now();

    await setTimeout(2000);
    const before = process.cpuUsage();
    await setTimeout(IDLE_SECONDS * 1000);
    const { user, system } = process.cpuUsage(before);

    await troupe.close();
    return { startUp, mebibytes: peak(), idle: (user + system) / 1000 / IDLE_SECONDS };
  },

  /** The milliseconds of one run. Smaller ones come first, so that a cold JIT does not flatter the ratio. */
  async size(dir, steps, shape) {
    if (shape === "conversation") return converse(dir, steps);

    const warmUp = await open({ dir: `${dir}/warm-up`, shape, steps: 1000 });
    for (const index of indexes(3)) await warmUp.run(`r${index}`, 1000);
    await warmUp.close();

    const system = await open({ dir: `${dir}/timed`, shape, steps });
    const begun = performance.now();
    if ((await system.run("r", steps)) !== steps * 1024) throw new Error("the run ended with the wrong output");
    const milliseconds = performance.now() - begun;

    await system.close();
    return { milliseconds };
  },
};

const [job, dir, count, ...rest] = process.argv.slice(2);
console.log(JSON.stringify(await JOBS[job](dir, Number(count), ...rest)));
