// The built nodes, in a thin stand-in for n8n's execution context. `inside.ts` runs them in n8n itself.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import * as http from "node:http";
import * as https from "node:https";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { ADMIN } from "../gateway/stage.ts";

const PACKAGE = fileURLToPath(new URL("../../integrations/n8n/", import.meta.url));

export const isInstalled = existsSync(`${PACKAGE}node_modules/n8n-workflow`);
export const NEEDS = "(needs `npm ci --ignore-scripts` in integrations/n8n)";

/** What happens in place of each of the nodes' pauses. */
export const pauses = { during: async (_milliseconds: number) => {} };

let loaded: ReturnType<typeof load>;

function load() {
  const require = createRequire(PACKAGE);
  execFileSync(process.execPath, [require.resolve("typescript/bin/tsc"), "--noCheck"], { cwd: PACKAGE });

  const n8n = { ...require("n8n-workflow"), sleep: (milliseconds: number) => pauses.during(milliseconds) };
  require.cache[require.resolve("n8n-workflow")].exports = n8n;

  const { nodes, credentials } = require("./package.json").n8n;
  const classes = Object.assign({}, ...[...nodes, ...credentials].map((path) => require(`./${path}`)));
  return { n8n, action: new classes.Troupe(), trigger: new classes.TroupeTrigger(), api: new classes.TroupeApi() };
}

export function built() {
  loaded ??= load();
  return loaded;
}

export interface Setting {
  url: string;
  token?: string;
  authority?: string;
  execution?: string;
  runIndex?: number;
  node?: object;
  continueOnFail?: boolean;
  signal?: AbortSignal;
  mode?: string;
  staticData?: object;
}

/** Each item is the node's parameters, as they come out for one input item. */
export async function execute(setting: Setting, ...items: object[]) {
  const { action } = built();
  const parameters = items.map((item) => withDefaults(action, item));

  const [output] = await action.execute.call({
    ...contextOf(setting),
    getInputData: () => items.map(() => ({ json: {} })),
    getNodeParameter: (name, index, fallback) => pick(parameters[index], name) ?? fallback,
  });
  return output;
}

/** The events that one poll gives. */
export async function poll(setting: Setting, given: object) {
  const { trigger } = built();
  const parameters = withDefaults(trigger, given);

  const output = await trigger.poll.call({
    ...contextOf(setting),
    getNodeParameter: (name, fallback) => pick(parameters, name) ?? fallback,
  });
  return output?.[0].map(({ json }) => json) ?? null;
}

export function choices(setting: Setting, method: string) {
  return built().action.methods.loadOptions[method].call(contextOf(setting));
}

/** n8n's own code fills in the defaults, and drops what the editor would not show. */
function withDefaults({ description }, given: object) {
  const { NodeHelpers } = built().n8n;
  return NodeHelpers.getNodeParameters(description.properties, given, true, false, { typeVersion: 1 }, description);
}

function pick(parameters: object, name: string) {
  return name.split(".").reduce((value, key) => value?.[key], parameters);
}

function contextOf({ url, token = ADMIN, authority, execution = "1", runIndex = 0, ...setting }: Setting) {
  const credentials = { url, token, authority };

  return {
    getNode: () => ({ id: "a", name: "Troupe", type: "n8n-nodes-troupe.troupe", parameters: {}, ...setting.node }),
    getCredentials: async () => credentials,
    getInstanceId: () => "instance",
    getWorkflow: () => ({ id: "workflow" }),
    getExecutionId: () => execution,
    getWorkflowDataProxy: () => ({ $runIndex: runIndex }),
    getExecutionCancelSignal: () => setting.signal,
    getWorkflowStaticData: () => setting.staticData,
    getMode: () => setting.mode ?? "trigger",
    continueOnFail: () => setting.continueOnFail ?? false,
    helpers: {
      httpRequestWithAuthentication: async (_type, options) =>
        send(await built().api.authenticate(credentials, options)),
    },
  };
}

function send({ url, method, qs = {}, headers, body, agentOptions }) {
  const query = new URLSearchParams(JSON.parse(JSON.stringify(qs)));
  const { request } = url.startsWith("https") ? https : http;

  return new Promise((resolve, reject) => {
    request(`${url}?${query}`, { method, headers, agent: false, ...agentOptions }, (response) =>
      resolve({ statusCode: response.statusCode, body: response }),
    )
      .on("error", reject)
      .end(body && JSON.stringify(body));
  });
}
