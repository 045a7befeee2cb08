import { z } from "zod";
import type { SeenImage, SeenMessage } from "./exchange.ts";

export const ImageType = z.enum(["image/png", "image/jpeg", "image/gif", "image/webp"]);
export const Base64 = z.base64().min(1);

export const DataUrl = z
  .string()
  .transform((url) => /^data:(?<type>[^;]+);base64,(?<data>.*)$/.exec(url)?.groups as unknown)
  .pipe(z.object({ type: ImageType, data: Base64 }, "an image must be a base64 data URL"));

export function userMessage(text: string, images: SeenImage[]): SeenMessage {
  return { role: "user", text, ...(images.length > 0 && { images }) };
}
