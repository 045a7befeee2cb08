import { Liquid } from "liquidjs";
import { asText } from "../../events/json.ts";

/** Strict, bounded Liquid with no files, clock or randomness, so that a text renders the same on every replay. */
export function confinedLiquid(memoryLimit: number): Liquid {
  const liquid = new Liquid({
    strictVariables: true,
    strictFilters: true,
    ownPropertyOnly: true,
    lenientIf: true,
    templates: {},
    // Only dates need it, and finding the default takes as long as loading Liquid.
    locale: "en-US",
    parseLimit: 1_000_000,
    memoryLimit,
    renderLimit: 10_000,
    outputEscape: (value) => asText(value ?? ""),
  });

  for (const tag of ["include", "render", "layout", "block"]) delete liquid.tags[tag];
  for (const filter of Object.keys(liquid.filters)) if (/^(date|sample)/.test(filter)) delete liquid.filters[filter];
  return liquid;
}
