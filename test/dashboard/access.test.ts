import { source } from "axe-core";
import { describe, expect, it, onTestFinished } from "vitest";
import { hasBrowser } from "./browser.ts";
import { EMPTY_PAGES, FULL_PAGES, showroom } from "./showroom.ts";
import { visitor } from "./stage.ts";

describe.skipIf(!hasBrowser)("the dashboard's pages (needs Chromium)", () => {
  const visit = visitor();

  it("have no serious finding of axe, wide and light or narrow and dark, and never scroll sideways", {
    timeout: 240_000,
  }, async () => {
    const { url, token, fill } = await showroom(onTestFinished);
    const page = await visit(url, { token, reducedMotion: "reduce" });
    const findings: string[] = [];

    async function audit(place: string) {
      await page.open(place);
      await page.getByRole("heading", { level: 1 }).waitFor();
      await page.locator(".loading").first().waitFor({ state: "detached" });

      for (const [width, colorScheme] of [
        [390, "dark"],
        [1360, "light"],
      ] as const) {
        await Promise.all([page.setViewportSize({ width, height: 860 }), page.emulateMedia({ colorScheme })]);

        const { violations } = await page.evaluate(() => axe.run({ resultTypes: ["violations"] }));
        const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));

        findings.push(...serious.map(({ id, nodes }) => `${place}, ${colorScheme}: ${id} at ${nodes[0].html}`));
        if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth))
          findings.push(`${place} is too wide`);
      }
      if (await page.getByText("This view cannot be shown").count()) findings.push(`${place} is broken`);
    }

    await page.evaluate(source);
    for (const place of EMPTY_PAGES) await audit(place);
    await fill();
    for (const place of FULL_PAGES) await audit(place);

    await page.press("Sign out");
    await audit("runs");
    expect(findings).toEqual([]);
  });
});
