import { describe, expect, it } from "vitest";
import { api, serve } from "./support.ts";

async function site(type: string, body: string | Buffer, web: unknown = true) {
  const { url } = await serve((_, response) => response.setHeader("content-type", type).end(body));
  return { url, ...(await api({ web, allow: "127.0.0.1" })) };
}

describe("fetching a page", () => {
  it("gives its main text, in its own charset", async () => {
    const page =
      "<title>Menu</title><nav>Home</nav><script>x()</script><main><h1>Café</h1><p>Open <b>daily</b>.</main>";
    const { url, call } = await site("text/html; charset=iso-8859-1", Buffer.from(page, "latin1"));

    expect(await call("fetch", { url })).toEqual({ url: `${url}/`, title: "Menu", text: "Café\n\nOpen daily." });
  });

  it("gives a long text in parts, which join up", async () => {
    const whole = `a${"😀".repeat(120)}`;
    const { url, call, failure } = await site("text/plain", whole, { characters: 100 });
    const parts: string[] = [];

    for (let offset: number | undefined = 0; offset !== undefined; ) {
      const part = (await call("fetch", { url, offset })) as { text: string; next?: number };
      parts.push(part.text);
      offset = part.next;
    }

    expect([parts.length, parts.join("")]).toEqual([3, whole]);
    expect((await failure("fetch", { url, offset: 999 })).message).toMatch(/has 241 characters/);
  });

  it("says so if it is not text", async () => {
    const { url, failure } = await site("image/png", Buffer.from([137, 80, 78, 71, 0, 0, 0, 1, 2]));
    expect((await failure("fetch", { url })).message).toMatch(/^Binary/);
  });
});
