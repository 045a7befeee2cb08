import { existsSync, readFileSync } from "node:fs";

const figure = (pid: number, file: string, name: string) =>
  Number(new RegExp(`^${name}:\\s+(\\d+)`, "m").exec(readFileSync(`/proc/${pid}/${file}`, "utf8"))?.[1]) / 1024;

function below(pid: number): number[] {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean).map(Number);
  return children.flatMap((child) => [child, ...below(child)]);
}

/**
 * Mebibytes: the worker's peak, and what this process's other children hold now, which are its servers. Pages that
 * they share, as PostgreSQL's do, count once. Only Linux tells.
 */
export function memoryOf(worker: number) {
  if (!existsSync("/proc/self/smaps_rollup")) return Number.NaN;

  const servers = below(process.pid).filter((pid) => pid !== worker);
  return servers.reduce((sum, pid) => sum + figure(pid, "smaps_rollup", "Pss"), figure(worker, "status", "VmHWM"));
}
