// A checkpoint is written before each next step. Its SQLite saver does not fsync them, and is left that way.
import { join } from "node:path";
import { Annotation, END, Send, START, StateGraph } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { charactersIn, indexes, kilobyte } from "../workloads.mjs";

const State = Annotation.Root({
  wanted: Annotation(),
  texts: Annotation({ reducer: (held, added) => [...held, ...added], default: () => [] }),
});

const add = () => ({ texts: [kilobyte()] });

const SHAPES = {
  chain(checkpointer) {
    const onward = ({ texts, wanted }) => (texts.length < wanted ? "add" : END);
    const graph = new StateGraph(State).addNode("add", add).addEdge(START, "add").addConditionalEdges("add", onward);
    return counting(graph.compile({ checkpointer }));
  },

  fan(checkpointer) {
    const scatter = ({ wanted }) => indexes(wanted).map((index) => new Send("add", { index }));
    const graph = new StateGraph(State).addNode({ add, gather: () => ({}) });
    return counting(graph.addConditionalEdges(START, scatter).addEdge("add", "gather").compile({ checkpointer }));
  },

  async agent(checkpointer, modelUrl) {
    const { tool } = await import("@langchain/core/tools");
    const { createReactAgent } = await import("@langchain/langgraph/prebuilt");
    const { ChatOpenAI } = await import("@langchain/openai");
    const { z } = await import("zod");

    const agent = createReactAgent({
      llm: new ChatOpenAI({ model: "scripted", apiKey: "none", configuration: { baseURL: modelUrl } }),
      tools: [tool(kilobyte, { name: "kilobyte", description: "Gives text", schema: z.object({ index: z.int() }) })],
      prompt: "Use the tool.",
      checkpointer,
    });

    return async (steps, settings) => {
      const { messages } = await agent.invoke({ messages: [{ role: "user", content: `${steps}` }] }, settings);
      return Number(messages.at(-1).content);
    };
  },
};

function counting(graph) {
  return async (wanted, settings) => charactersIn((await graph.invoke({ wanted }, settings)).texts);
}

export async function open({ dir, shape, modelUrl }) {
  const checkpointer = SqliteSaver.fromConnString(join(dir, "checkpoints.db"));
  const invoke = await SHAPES[shape](checkpointer, modelUrl);

  return {
    run: (id, steps) => invoke(steps, { configurable: { thread_id: id }, durability: "sync", recursionLimit: 1e6 }),
    close: () => checkpointer.db.close(),
  };
}
