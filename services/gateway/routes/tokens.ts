import { z } from "zod";
import { TokenRequest } from "../../../commands/keyring.ts";
import { Grant } from "../../../events/access.ts";
import { IssuedToken, Token } from "../../access/keyring.ts";
import { json } from "../http/failures.ts";
import { type Route, route } from "../route.ts";

export const Identity = z.object({ name: z.string(), grants: z.array(Grant) });
export type Identity = z.infer<typeof Identity>;

export const getIdentity: Route = route({
  name: "getIdentity",
  method: "GET",
  path: "/api/me",
  summary: "Says whose the token is, and what it grants.",
  audience: "scoped",
  answer: Identity,
  handle: async ({ caller: { name, grants } }) => ({ name, grants: [...grants] }),
});

export const listTokens: Route = route({
  name: "listTokens",
  method: "GET",
  path: "/api/tokens",
  summary: "Lists the tokens that are in force.",
  audience: "admin",
  answer: z.array(Token),
  handle: (_, { keyring }) => keyring.list(),
});

export const createToken: Route = route({
  name: "createToken",
  method: "POST",
  path: "/api/tokens",
  summary: "Makes a token.",
  audience: "admin",
  body: TokenRequest,
  answer: IssuedToken,
  statuses: { 201: "It is in force." },
  handle: async ({ caller, body }, { keyring }) => json(await keyring.issue(body, caller.name), 201),
});

export const revokeToken: Route = route({
  name: "revokeToken",
  method: "DELETE",
  path: "/api/tokens/{name}",
  summary: "Revokes a token, and ends its feeds.",
  audience: "admin",
  answer: z.never(),
  statuses: { 204: "It is revoked." },

  async handle({ caller, param }, { keyring }) {
    await keyring.revoke(param, caller.name);
    return new Response(null, { status: 204 });
  },
});
