import { isObject, type Json, type JsonObject } from "../../events/json.ts";

/** What a `$ref` such as `#/$defs/Order` points at, if that is a schema within `root`. */
export function referredTo(reference: Json | undefined, root: JsonObject): JsonObject | undefined {
  if (typeof reference !== "string" || !/^#(\/|$)/.test(reference)) return undefined;

  const keys = reference.split("/").slice(1);
  const target = keys.reduce<unknown>(
    (node, key) => Reflect.get(Object(node), key.replaceAll("~1", "/").replaceAll("~0", "~")),
    root,
  );

  return isObject(target) ? target : undefined;
}
