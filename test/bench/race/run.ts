// Prints Troupe's figures beside its peers'. docs/performance.md gives the method.
import { writeFileSync } from "node:fs";
import { interleaved, isWanted, median, print, REPEATS } from "../figures.ts";
import { WORKLOADS } from "../workloads.mjs";
import { chartOf, type Panel } from "./chart.ts";
import { type Measurement, measure } from "./measure.ts";
import { startModel } from "./model.ts";
import { SYSTEMS } from "./systems.ts";

/** Only LangGraph has an agent here, and the long runs would take the slower peers many minutes. */
const FIELDS: Record<string, string[]> = {
  sustained: ["Troupe", "Restate"],
  growth: ["Troupe", "Restate", "LangGraph", "DBOS"],
  agent: ["Troupe", "LangGraph"],
  agents: ["Troupe", "LangGraph"],
};

const modelUrl = await startModel();
const taken = new Map<string, Record<string, Measurement[]>>();

async function measurementsOf(workload: string) {
  const field = SYSTEMS.filter(({ name, lack }) => !lack && (FIELDS[workload]?.includes(name) ?? true));
  const each = field.map((system) => [system.name, () => measure(system, { ...WORKLOADS[workload], modelUrl })]);

  if (!taken.has(workload)) taken.set(workload, await interleaved<Measurement>(Object.fromEntries(each)));
  return taken.get(workload) ?? {};
}

async function figures(workload: string, figureOf: (measurement: Measurement, system: string) => number) {
  const all = Object.entries(await measurementsOf(workload));
  return Object.fromEntries(all.map(([name, measurements]) => [name, measurements.map((one) => figureOf(one, name))]));
}

function rates(workload: string) {
  const { runs, steps } = WORKLOADS[workload];
  return figures(workload, ({ seconds }) => (runs * steps) / seconds);
}

async function growth() {
  const empty = await figures("cold", ({ bytes }) => bytes);
  return figures("growth", ({ bytes }, system) => (bytes - median(empty[system])) / 1e6);
}

const more = (title: string, digits = 0) => ({ title, digits, isLessBetter: false });
const less = (title: string, digits: number) => ({ title, digits, isLessBetter: true });

const PARTS: Record<string, [Omit<Panel, "results">, () => Promise<Panel["results"]>]> = {
  chain: [more("One run of 200 steps, steps/s"), () => rates("chain")],
  many: [more("200 runs of 10 steps, steps/s"), () => rates("many")],
  fan: [less("500 parallel steps, seconds", 2), () => figures("fan", ({ seconds }) => seconds)],
  cold: [less("Cold start to a finished step, seconds", 2), () => figures("cold", ({ cold }) => cold)],
  memory: [less("Memory in 200 runs, MiB", 0), () => figures("many", ({ mebibytes }) => mebibytes)],
  growth: [less("Disk for 1,000 steps, MB", 2), growth],
  sustained: [more("200 runs of 100 steps, steps/s"), () => rates("sustained")],
  agent: [more("One agent, tool calls/s"), () => rates("agent")],
  agents: [more("200 agents, tool calls/s"), () => rates("agents")],
};

console.log(`Medians of ${REPEATS}, with their range. The agents' model is scripted.`);
for (const { name, lack } of SYSTEMS) if (lack) console.log(`${name} is left out: ${lack}.`);

const panels: Panel[] = [];

for (const [part, [look, take]] of Object.entries(PARTS)) {
  if (!isWanted(part)) continue;

  const results = await take();
  print(`${part}: ${look.title}`, look.digits, results);
  panels.push({ ...look, results });
}

if (process.env.CHART) writeFileSync(process.env.CHART, chartOf(panels));
