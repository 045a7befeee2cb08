import { afterAll, expect, onTestFinished } from "vitest";
import { ADMIN } from "../gateway/stage.ts";
import { openBrowser } from "./browser.ts";

/** Gives a function that opens a page, signed in. The test fails if the page throws, or asks any other server. */
export function visitor() {
  let browser: ReturnType<typeof openBrowser> | undefined;
  afterAll(async () => (await browser)?.close());

  return async (url: string, { token = ADMIN, ...options } = {}) => {
    browser ??= openBrowser();
    const context = await (await browser).newContext({ viewport: { width: 1360, height: 860 }, ...options });
    const page = await context.newPage();
    const faults: string[] = [];

    page.setDefaultTimeout(30_000);
    page.on("pageerror", ({ message }) => faults.push(message));
    page.on("request", (request) => request.url().startsWith(url) || faults.push(`it asked for ${request.url()}`));
    page.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));

    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });

    await page.goto(`${url}/#token=${token}`);
    return Object.assign(page, {
      open: (place: string) => page.goto(`${url}/#/${place}`),
      press: (name: string | RegExp) => page.getByRole("button", { name, exact: true }).click(),
      follow: (name: string | RegExp) => page.getByRole("link", { name, exact: true }).click(),
      sees: (text: string | RegExp) => page.getByText(text).first().waitFor(),
      status: (word: string) => page.getByLabel("Status").filter({ hasText: word }).waitFor(),
    });
  };
}
