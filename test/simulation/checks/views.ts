import { expect } from "vitest";
import { CORE } from "../../../services/projections/core.ts";
import type { Outcome } from "../simulate.ts";

/** Views that were kept up bit by bit equal ones that are made in one go. */
export async function checkViews({ survivor: { services, views }, until }: Outcome) {
  const dump = () => Promise.all(CORE.tables.map((table) => views.select(table, { orderBy: "id" })));

  await until(services.projector.catchUp());
  const kept = await dump();
  await until(services.projector.rebuild());

  expect(kept.flat().length).toBeGreaterThan(0);
  expect(await dump()).toEqual(kept);
}
