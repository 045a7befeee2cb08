import { once } from "node:events";
import { createServer } from "node:http2";
import { setTimeout } from "node:timers/promises";
import { createEndpointHandler, RestatePromise, workflow } from "@restatedev/restate-sdk";
import { charactersIn, indexes, kilobyte } from "../workloads.mjs";

const SHAPES = {
  async chain(context, steps) {
    const texts = [];
    while (texts.length < steps) texts.push(await context.run("kilobyte", kilobyte));
    return charactersIn(texts);
  },

  async fan(context, steps) {
    return charactersIn(await RestatePromise.all(indexes(steps).map(() => context.run("kilobyte", kilobyte))));
  },
};

/** Its ingress learns of a new service a moment after its admin port has. */
async function post(url, body) {
  const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };

  for (let tries = 1; ; tries++) {
    const response = await fetch(url, request);
    if (response.ok) return response.json();
    if (tries === 500) throw new Error(`${url}: ${await response.text()}`);
    await setTimeout(10);
  }
}

export async function open({ shape, server }) {
  const services = [workflow({ name: "bench", handlers: { run: SHAPES[shape] } })];
  const endpoint = createServer(createEndpointHandler({ services })).listen(0, "127.0.0.1");

  await once(endpoint, "listening");
  await post(`${server.admin}/deployments`, { uri: `http://127.0.0.1:${endpoint.address().port}` });

  return { run: (id, steps) => post(`${server.url}/bench/${id}/run`, steps), close() {} };
}
