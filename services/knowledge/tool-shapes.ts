// The tools that a host of knowledge serves. Every process knows their shapes, and only that host has their code.
import { z } from "zod";
import { SEARCH_TOOL, Search } from "../../commands/knowledge.ts";
import { ADD_TOOL, NewNote, RECALL_TOOL } from "../../commands/memory.ts";

const query = Search.shape.query.describe("Words that the text would use.");

export const searchShape = {
  name: SEARCH_TOOL,
  description: "Search the user's documents. Each passage comes with a citation.",
  input: z.strictObject({
    query,
    base: z.string().optional().describe("One knowledge base. Leave it out to search all of yours."),
    limit: z.int().min(1).max(50).default(5),
    prefix: Search.shape.prefix,
  }),
  readOnly: true,
  timeout: "2m",
};

export const recallShape = {
  name: RECALL_TOOL,
  description: "Look in your memory of earlier runs. It gives what bears on the query, and then what is newest.",
  input: z.strictObject({ query, limit: z.int().min(1).max(50).default(10) }),
  readOnly: true,
  timeout: "2m",
};

export const addShape = {
  name: ADD_TOOL,
  description: "Keep a fact for later runs. Write it so that it makes sense by itself.",
  input: z.strictObject({ text: NewNote.shape.text }),
  repeat: "safe",
  timeout: "2m",
  undo: () => {},
} as const;

export const KNOWLEDGE_TOOLS = [searchShape, recallShape, addShape];
