// An API's `auth`: the header that it becomes, and keeping that out of whatever comes back.
import { isObject, type Json } from "../../../events/json.ts";
import type { Member, Toolset } from "../../../infra/toolsets/port.ts";
import type { ApiSettings } from "../../project/toolsets/apis.ts";
import { scrubber } from "../../text/secrets.ts";

type Hide = (text: string) => string;

/** Services that take a key as the user ask for a password such as "x", which is in every text. */
const SHORTEST = 4;

export function authorizationOf({ auth }: ApiSettings): { authorization?: string } {
  if (auth?.basic) {
    const { user, password = "" } = auth.basic;
    return { authorization: `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}` };
  }

  return auth?.bearer ? { authorization: `Bearer ${auth.bearer}` } : {};
}

/** The host hides the values of variables. It cannot know the Base64 that is made of them. */
export function hidingAuth(toolset: Toolset, settings: ApiSettings): Toolset {
  const token = authorizationOf(settings).authorization?.replace(/^\w+ |=+$/g, "");
  if (token === undefined) return toolset;

  const hide = scrubber([token, token.replaceAll("/", "\\/"), settings.auth?.basic?.password ?? ""], SHORTEST);
  const known = new WeakMap<readonly Member[], Member[]>();

  return {
    async members() {
      const members = await toolset.members();
      const hiding = known.get(members) ?? members.map((member) => hidingIn(member, hide));

      known.set(members, hiding);
      return hiding;
    },
    close: () => toolset.close(),
  };
}

function hidingIn(member: Member, hide: Hide): Member {
  return {
    ...member,
    async run(input, context) {
      try {
        return hidden(await member.run(input, context), hide);
      } catch (error) {
        // The same error is thrown on, since its class says whether the call may have happened.
        if (error instanceof Error && hide(error.message) !== error.message) error.message = hide(error.message);
        throw error;
      }
    },
  };
}

function hidden(value: Json, hide: Hide): Json {
  if (typeof value === "string") return hide(value);
  if (Array.isArray(value)) return value.map((item) => hidden(item, hide));
  if (!isObject(value)) return value;

  return Object.fromEntries(Object.entries(value).map(([key, item]) => [hide(key), hidden(item, hide)]));
}
