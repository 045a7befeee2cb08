import { describe, expect, it } from "vitest";
import { cli } from "../support/cli.ts";
import { project } from "../support/folder.ts";
import { inTurn } from "../support/scripted-model.ts";
import { open } from "../support/troupe.ts";
import { shopFile } from "./toolset.ts";

const SETTINGS = `
databases:
  shop:
    url: \${SHOP}
    approval: writes
    only: [orders_of, refund]
    queries:
      orders_of:
        description: A customer's orders
        params:
          customer: string
          least: { type: integer, default: 100 }
        sql: SELECT id FROM orders WHERE cents >= $2 AND customer = $1
      refund:
        writes: true
        params: { id: integer }
        sql: UPDATE orders SET cents = 0 WHERE id = $1
`;

describe("a database in a project", () => {
  it("offers an agent only the named queries, and checks their parameters", async () => {
    const dir = project({
      "troupe.yaml": SETTINGS,
      ".env": "SHOP=shop.db",
      "agents/clerk.yaml": { instructions: "Help.", tools: ["db:shop"] },
    });
    shopFile(dir);

    const ask = (input: object) => ({ calls: [["db:shop.orders_of", input] as [string, object]] });
    const { troupe, requests } = await open(dir, {
      model: inTurn(ask({ customer: 1 }), ask({ customer: "ana" }), "Done."),
    });
    await (await troupe.start({ agent: "clerk", task: "Look." })).result();

    expect(requests[0]?.tools).toMatchObject([
      { name: "db:shop.orders_of", description: "A customer's orders", input: { required: ["customer"] } },
      { name: "db:shop.refund" },
    ]);
    expect(JSON.stringify(requests[1]?.messages.at(-1))).toMatch(/Bad arguments.*customer/);
    expect(JSON.stringify(requests[2]?.messages.at(-1)).replaceAll("\\", "")).toContain('{"rows":[{"id":1}]}');
  });

  it("makes a named write from the command line once it is approved", async () => {
    const dir = project({
      "troupe.yaml": SETTINGS,
      "workflows/pay.yaml": {
        steps: { it: { tool: "db:shop.refund", with: { id: 1 } } },
        output: "{{ steps.it.output }}",
      },
    });
    const cents = shopFile(dir).prepare("SELECT cents FROM orders WHERE id = 1").pluck();
    const env = { SHOP: "shop.db" };

    expect((await cli(dir, ["run", "--workflow", "pay", "--id", "r"], env)).status).toBe(3);
    expect(cents.get()).toBe(900);
    expect((await cli(dir, ["approve", "r", "--json"], env)).json().output).toEqual({ changed: 1, rows: [] });
    expect(cents.get()).toBe(0);
  });

  it.each([
    [{ mine: {} }, /must have one of sql, find/],
    [{ execute: { sql: "SELECT 1" } }, /name of a built-in tool/],
    [{ mine: { sql: "SELECT $1", params: { filter: "object" } } }, /filter.*string/],
  ])("refuses the queries %j", async (queries, message) => {
    const dir = project({ "troupe.yaml": { databases: { shop: { url: "shop.db", queries } } } });
    await expect(open(dir)).rejects.toThrow(message);
  });
});
