import { expect, it } from "vitest";
import { stem } from "../../../infra/search/keyword/stem.ts";

const STEMS = `caresses:caress ties:tie cries:cri gas:gas gaps:gap kiwis:kiwi agreed:agre feed:feed hopping:hop hoping:hope
  luxuriating:luxuri cry:cri say:say saying:say generously:generous relational:relat conditional:condit skies:sky
  communication:communic hopefulness:hope adoption:adopt controlling:control proceeds:proceed naïve:naïve x86:x86`;

it("stems English as Porter's second algorithm does", () => {
  const pairs = STEMS.split(/\s+/).map((pair) => pair.split(":"));

  expect(pairs.map(([word]) => [word, stem(word)])).toEqual(pairs);
});
