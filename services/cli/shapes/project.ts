// The commands that set a folder up, and show what it holds.
import type { Shape } from "./shape.ts";
import { dollars } from "./values.ts";

export function addProject(troupe: Shape): void {
  troupe
    .verb("tour", "see what Troupe does, with a scripted model and no key", { json: "print its goal's run as JSON" })
    .option("--prefer-my-model", "use your own model, if one is set up")
    .examples("troupe tour", "troupe tour --prefer-my-model")
    .does(() => import("../commands/tour.ts"), "tour");

  troupe
    .verb("init", "write a small working project")
    .argument("[dir]", "its folder, which is made if need be", ".")
    .examples("troupe init", "troupe init helpdesk")
    .does(() => import("../commands/init.ts"), "init");

  troupe
    .verb("check", "find the mistakes in this folder's files, and run nothing")
    .option("--schemas", "also write JSON Schemas for editors into .troupe/schemas/")
    .examples("troupe check", "TROUPE_ENV=production troupe check")
    .does(() => import("../commands/check.ts"), "check");

  troupe
    .verb("doctor", "try the stores, bus and models, and say how to fix them")
    .option("--offline", "skip the one small request to each model, which costs a fraction of a cent")
    .examples("troupe doctor", "troupe doctor --offline")
    .does(() => import("../commands/doctor.ts"), "doctor");

  troupe
    .verb("agents", "list this folder's agents and workflows")
    .examples("troupe agents")
    .does(() => import("../commands/tools.ts"), "agents");

  addTools(troupe.group("tools", "list, try and generate tools"));

  troupe
    .verb("prompts", "list the prompts with their versions, or print one to copy")
    .argument("[name]", "the prompt to print")
    .option("--built-in", "leave out the files in prompts/")
    .examples("troupe prompts", "troupe prompts planner --built-in > prompts/planner.md")
    .does(() => import("../commands/prompts.ts"), "prompts");
}

function addTools(tools: Shape): void {
  tools.examples("troupe tools", `troupe tools call read_file '{"path": "README.md"}'`);

  tools
    .fallback("list", "list each tool with its origin, or show one with its input")
    .argument("[tool]", "the tool to show")
    .examples("troupe tools list", "troupe tools list shell")
    .does(() => import("../commands/tools.ts"), "list");

  tools
    .verb("call", "call one tool, as a run of one step")
    .argument("<tool>", "its name")
    .argument("[input]", "its arguments: JSON, @FILE of JSON or YAML, or - for standard input", "{}")
    .option("--id <id>", "name the run; an id that exists is attached to")
    .examples(`troupe tools call read_file '{"path": "README.md"}'`)
    .does(() => import("../commands/tools.ts"), "call");

  tools
    .verb("generate", "have an agent write and test a plugin, for you to approve")
    .argument("<request...>", "what the tool should do")
    .option("--id <id>", "name the run; an id that exists is attached to")
    .option("--model <model>", "PROVIDER/MODEL, in place of the settings'")
    .option("--max-cost <usd>", "the cap for the run; the default is 5", dollars)
    .examples('troupe tools generate "post a message to Slack" --max-cost 1')
    .does(() => import("../commands/tools.ts"), "generate");

  tools
    .verb("test", "run plugins/NAME.test.ts, with all your rights")
    .argument("<name>", "the plugin's")
    .examples("troupe tools test slack")
    .does(() => import("../commands/plugin-test.ts"), "testPlugin");
}
