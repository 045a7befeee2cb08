import { isDamage } from "../sqlite/database.ts";
import { ask } from "../sqlite/query.ts";
import type { Question, Stored } from "../sqlite/query-process.ts";
import type { Answer, Cell } from "./port.ts";
import { overLimit, wrongQuery } from "./refusals.ts";

export async function querySqlite(question: Question, onDamage: () => void): Promise<Answer> {
  const ending = await ask(question);

  if ("stopped" in ending) throw overLimit("milliseconds", question.limits);
  if ("barred" in ending) throw wrongQuery("the views can only be read");
  if ("error" in ending && isDamage(ending)) onDamage();
  if ("error" in ending) throw wrongQuery(ending.error);
  if (ending.exceeded) throw overLimit(ending.exceeded, question.limits);

  return { columns: ending.columns, rows: ending.rows.map((row) => row.map(cellOf)) };
}

function cellOf(value: Stored): Cell {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  return Buffer.isBuffer(value) ? value.toString("hex") : value;
}
