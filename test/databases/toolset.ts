import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { onTestFinished } from "vitest";
import type { JsonObject } from "../../events/json.ts";
import { DatabaseSettings } from "../../services/project/toolsets/databases.ts";
import { openDatabase } from "../../services/system/toolsets/databases.ts";
import { VirtualClock } from "../support/virtual-clock.ts";

/** Opens one entry of `databases:`. */
export async function database(settings: object, dir = ".") {
  const toolset = await openDatabase(DatabaseSettings.parse(settings), { dir, clock: new VirtualClock(), warn() {} });
  onTestFinished(() => toolset.close());

  const members = await toolset.members();

  async function call(name: string, input: object = {}, signal = new AbortController().signal) {
    const member = members.find((each) => each.name === name);
    if (!member) throw new Error(`no tool ${name}`);

    return (await member.run(input as JsonObject, { key: "key's-1", signal })) as Record<string, JsonObject[]>;
  }

  return {
    call,
    names: members.map(({ name }) => name),
    query: (sql: string, ...values: unknown[]) => call("query", { sql, values }),
    execute: (sql: string, ...values: unknown[]) => call("execute", { sql, values }),

    /** A call that the test will stop. */
    begin(name: string, input: object) {
      const controller = new AbortController();
      const ended = call(name, input, controller.signal).catch((error: unknown) => error);

      function stop() {
        controller.abort();
        return ended;
      }
      return { stop, ended };
    },
  };
}

/** Makes `shop.db`, and gives a connection of the test's own. */
export function shopFile(dir: string) {
  const file = new Sqlite(join(dir, "shop.db"));
  onTestFinished(() => void file.close());

  return file.exec(`
    CREATE TABLE orders (id INTEGER PRIMARY KEY, customer TEXT NOT NULL, cents INTEGER);
    INSERT INTO orders VALUES (1, 'ana', 900), (2, 'bo', 50), (3, 'ana', 75)`);
}
