import assert from "node:assert/strict";
import type { Views } from "../../../infra/views/port.ts";
import { CORE } from "../../../services/projections/core.ts";
import { tablesOf } from "../../../services/projections/tables.ts";
import { LOG_ID } from "../faulty-log.ts";
import type { Host } from "../host.ts";
import { emptyViews } from "../views.ts";
import type { World } from "../world.ts";
import { commitsIn, decoderOf } from "./replay.ts";

/** Views that were kept up bit by bit, by hosts that raced and died, equal ones that are made in one go. */
export async function checkViews(world: World, hosts: Host[]) {
  const [host, views] = [hosts[0] as Host, emptyViews()];
  const rebuilt = tablesOf(CORE, {
    ...host.services,
    log: world.log,
    decoder: decoderOf(world, host),
    views,
    isKeeper: () => true,
  });

  await rebuilt.prepare(LOG_ID);
  await rebuilt.take("", await world.log.head(), await commitsIn(world));
  const rows = await rowsIn(views);
  assert(rows.length > 0, "the views are empty");

  for (const { services } of world.weather.sharesViews ? [host] : hosts) {
    await services.projector.catchUp();
    assert.deepEqual(await rowsIn(services.views), rows);
  }
}

export async function rowsIn(views: Views) {
  return (await Promise.all(CORE.tables.map((table) => views.select(table, { orderBy: "id" })))).flat();
}
