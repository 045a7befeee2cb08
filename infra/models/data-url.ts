import type { Image } from "../../events/model.ts";

export function dataUrl({ type, data }: Image): string {
  return `data:${type};base64,${data}`;
}
