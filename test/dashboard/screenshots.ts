// `npm run screenshots -- DIR`: every page, empty and full, light and dark, wide and narrow.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openBrowser } from "./browser.ts";
import { EMPTY_PAGES, FULL_PAGES, showroom } from "./showroom.ts";

const SIZES = { wide: { width: 1360, height: 860 }, narrow: { width: 390, height: 800 } };

const [dir = "screenshots", only = ""] = process.argv.slice(2);
const cleanUps = [];
const browser = await openBrowser();

try {
  const { url, token, fill, startGoal, client } = await showroom((cleanUp) => cleanUps.unshift(cleanUp), {
    isSlow: true,
  });
  const page = await browser.newPage({ viewport: SIZES.wide });

  async function shoot(stage: string, places: string[]) {
    for (const place of places.filter((each) => new RegExp(only).test(each))) {
      await page.goto(`${url}/#/${place}`);
      await sleep(700);
      await page.locator(".loading").first().waitFor({ state: "detached" });

      for (const [size, viewport] of Object.entries(SIZES)) {
        for (const colorScheme of ["light", "dark"] as const) {
          await Promise.all([page.setViewportSize(viewport), page.emulateMedia({ colorScheme })]);
          await page.screenshot({
            path: join(dir, `${size}-${colorScheme}-${stage}-${place.replace(/\W+/g, "-")}.png`),
            fullPage: true,
          });
        }
      }
      await page.setViewportSize(SIZES.wide);
    }
  }

  mkdirSync(dir, { recursive: true });
  await shoot("empty", ["sign-in"]);
  await page.goto(`${url}/#token=${token}`);

  await shoot("empty", EMPTY_PAGES);
  await fill();
  await shoot("full", FULL_PAGES);

  // The README's picture: a goal in the middle of its plan.
  await page.emulateMedia({ colorScheme: "light" });
  await startGoal("largest-files");
  await page.goto(`${url}/#/runs/largest-files`);
  await page.waitForFunction(() => document.querySelectorAll(".step.busy").length === 3);
  await page.screenshot({ path: join(dir, "dashboard.png") });
  await client.run("largest-files").result();
} finally {
  await browser.close();
  for (const cleanUp of cleanUps) await cleanUp();
}
