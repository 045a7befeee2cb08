// Picks the adapter of an API, and hands it the product's own ways of reading files and pages.

import { z } from "zod";
import { checkDepth } from "../../../commands/nesting.ts";
import { Problem } from "../../../commands/problem.ts";
import type { Surroundings, Toolset } from "../../../infra/toolsets/port.ts";
import { readSource, type Source } from "../../project/folder/source.ts";
import type { ApiSettings } from "../../project/toolsets/apis.ts";
import { parseYaml } from "../../project/yaml.ts";
import { decodeText } from "../../text/decode.ts";
import { authorizationOf, hidingAuth } from "./api-auth.ts";

export async function openApi(settings: ApiSettings, around: Surroundings): Promise<Toolset> {
  return hidingAuth(await adapterOf(settings, around), settings);
}

async function adapterOf(settings: ApiSettings, around: Surroundings): Promise<Toolset> {
  const { requests, openapi, graphql, grpc, web, url = "", allow } = settings;
  const read = (path: string): Source => readSource(around.dir, path);

  const headers = { ...settings.headers, ...settings.metadata, ...authorizationOf(settings) };
  const service = { ...settings, url, headers };

  if (requests) {
    return (await import("../../../infra/toolsets/rest/by-hand.ts")).requestsToolset({ ...service, requests });
  }
  if (graphql) {
    const schema = graphql.schema === undefined ? undefined : read(graphql.schema);
    return (await import("../../../infra/toolsets/graphql/toolset.ts")).graphqlToolset(service, { ...graphql, schema });
  }
  if (grpc) {
    return (await import("../../../infra/toolsets/grpc/toolset.ts")).grpcToolset(
      { ...service, ...grpc },
      { ...around, read },
    );
  }
  if (openapi) {
    const { openapiToolset } = await import("../../../infra/toolsets/openapi/toolset.ts");
    return openapiToolset({ ...service, openapi }, { ...around, read, decode, parse });
  }

  const { webToolset } = await import("../../../infra/toolsets/web/toolset.ts");
  const { wholeTextOf } = await import("../../reading/whole-text.ts");
  return webToolset({ allow, characters: web?.characters }, wholeTextOf);
}

function decode(name: string, bytes: Uint8Array): Source {
  const decoded = decodeText(bytes);
  if (!decoded) throw new Problem("invalid", `${name}: it is not text.`);
  return { name, text: decoded.text };
}

/** JSON is YAML too, but a large document is read far faster as what it is. */
function parse(source: Source): unknown {
  let document: unknown;
  try {
    document = JSON.parse(source.text);
  } catch {
    return parseYaml(source, z.unknown());
  }

  checkDepth(document, source.name);
  return document;
}
