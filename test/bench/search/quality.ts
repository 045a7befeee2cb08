// Prints nDCG@10 on Cranfield for each engine named, and the time to index it. It needs TROUPE_TEST_DATA.
import { cranfield, LAYOUTS, ndcg } from "../../contracts/search/cranfield.ts";
import { measure, withIndex, write } from "./stage.ts";

for (const engine of process.argv.length > 2 ? process.argv.slice(2) : ["sqlite", "postgres"]) {
  await withIndex(engine, async (index) => {
    for (const layout of LAYOUTS) {
      await measure(`${engine}, ${layout}: index 1,400`, [cranfield(layout)], (changes) => write(index, changes));
      console.log(`${engine}, ${layout}: nDCG@10 ${(await ndcg(index, layout)).toFixed(4)}`);
    }
  });
}
