// How soon the dashboard shows a run of 50,000 events, and how smoothly that scrolls. Each visit has an empty cache.
import { rmSync } from "node:fs";
import { createClient } from "../../services/client/index.ts";
import { openBrowser } from "../dashboard/browser.ts";
import { startGateway } from "../support/cluster.ts";
import { newFolder, writeProject } from "./folder.mjs";

const [ITEMS, VISITS, FRAMES] = [25_000, 5, 240];
/** On a slow or busy machine, a poor figure says more than a timeout. */
const PATIENCE = 300_000;

const PLUGIN = `import { defineTool, z } from "troupe";
export default defineTool({ name: "look", description: "Gives 200 characters", readOnly: true, input: z.object({ at: z.int() }), run: ({ at }) => String(at).padEnd(200, "x") });`;

const STEPS = { each: { tool: "look", for_each: "{{ input.items }}", with: { at: "{{ item }}" } } };

const dir = newFolder();
const cleanUps = [() => rmSync(dir, { recursive: true })];
const onFinished = (cleanUp) => cleanUps.unshift(cleanUp);
const browser = await openBrowser();

const at = (times: number[], share: number) =>
  Math.round(times.toSorted((a, b) => a - b)[Math.ceil(share * times.length) - 1]);

/** The time between frames, while a list moves on by more than a screen in every few. */
function scroll(list: Element, frames: number) {
  const times = [];

  return new Promise<number[]>((resolve) => {
    const step = (now: number) => {
      list.scrollTop += 120;
      if (times.push(now) <= frames) requestAnimationFrame(step);
      else resolve(times.slice(1).map((time, index) => time - times[index]));
    };
    requestAnimationFrame(step);
  });
}

try {
  writeProject(dir, { "plugins/look.js": PLUGIN, "workflows/wide.yaml": { steps: STEPS, output: "Done." } });
  const { url, token } = await startGateway(dir, [], {}, onFinished);

  console.error(`Making a run of ${2 * ITEMS} events.`);
  const run = await createClient({ url, token }).start({
    id: "r",
    workflow: "wide",
    input: { items: [...Array(ITEMS).keys()] },
  });
  const { status } = await run.result();
  if (status !== "completed") throw new Error(`The run is ${status}.`);

  const times = {
    "first screen": [],
    "all events read": [],
    "a moment near the end": [],
    "a frame of the timeline": [],
    "a frame of the events": [],
  };

  for (let visit = 0; visit < VISITS; visit++) {
    console.error(`Visit ${visit + 1} of ${VISITS}.`);
    const page = await browser.newPage({ viewport: { width: 1360, height: 860 } });
    page.setDefaultTimeout(PATIENCE);

    const until = (selector: string, text: string) =>
      page
        .waitForFunction(
          ([where, words]) =>
            [...document.querySelectorAll(where)].some((each) => each.textContent.includes(words)) && performance.now(),
          [selector, text],
        )
        .then((time) => time.jsonValue());

    await page.addInitScript((given) => localStorage.setItem("troupe.token", given), token);
    await page.goto(`${url}/#/runs/r`, { waitUntil: "commit" });

    times["first screen"].push(await until(".rows li", "each[10]"));
    times["all events read"].push(await until(".tabs small", "50,00"));
    times["a frame of the timeline"].push(...(await page.locator(".rows").evaluate(scroll, FRAMES)));

    await page.getByRole("link", { name: /^Events/ }).click();
    times["a frame of the events"].push(...(await page.getByLabel("Events, in order").evaluate(scroll, FRAMES)));

    const asked = await page.evaluate(() => performance.now());
    await page.goto(`${url}/#/runs/r/travel?at=49000`);
    times["a moment near the end"].push((await until(".state.lit", "")) - asked);
    await page.close();
  }

  console.table(
    Object.fromEntries(
      Object.entries(times).map(([name, all]) => [
        `${name}, ms`,
        { p50: at(all, 0.5), p95: at(all, 0.95), worst: at(all, 1) },
      ]),
    ),
  );
} finally {
  await browser.close();
  for (const cleanUp of cleanUps) await cleanUp();
}
