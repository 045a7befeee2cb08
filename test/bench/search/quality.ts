// Prints nDCG@10 on Cranfield, and the time to index it.
import type { SearchIndex } from "../../../infra/search/port.ts";
import { cranfield, LAYOUTS, ndcg } from "../../contracts/search/cranfield.ts";
import { measure, write } from "./stage.ts";

export async function quality(index: SearchIndex) {
  for (const layout of LAYOUTS) {
    await measure(`${layout}: index 1,400`, [cranfield(layout)], (changes) => write(index, changes));
    console.log(`${layout}: nDCG@10 ${(await ndcg(index, layout)).toFixed(4)}`);
  }
}
