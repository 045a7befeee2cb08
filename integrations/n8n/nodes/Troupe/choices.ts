// What the editor's lists offer.
import type { ILoadOptionsFunctions, INodePropertyOptions } from "n8n-workflow";
import { ask } from "../../gateway/request.ts";

type Named = { name: string; description?: string };
type Catalogue = Record<"agents" | "workflows", Named[]>;

export async function getAgents(this: ILoadOptionsFunctions): Promise<INodePropertyOptions[]> {
  return (await ask<Catalogue>(this, { path: "/api/catalogue" })).agents.map(choiceOf);
}

export async function getWorkflows(this: ILoadOptionsFunctions): Promise<INodePropertyOptions[]> {
  return (await ask<Catalogue>(this, { path: "/api/catalogue" })).workflows.map(choiceOf);
}

export async function getBases(this: ILoadOptionsFunctions): Promise<INodePropertyOptions[]> {
  return (await ask<Named[]>(this, { path: "/api/knowledge" })).map(choiceOf);
}

/** The editor shows a description as HTML. */
function choiceOf({ name, description }: Named): INodePropertyOptions {
  return { name, value: name, description: description?.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`) };
}
