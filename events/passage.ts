import { z } from "zod";

/** One piece of a document, and where in it a reader would find that. */
export const Passage = z.object({
  text: z.string(),
  heading: z.string().optional().describe("The headings above it, outermost first, joined by ` › `."),
  lines: z.tuple([z.int(), z.int()]).optional().describe("Its first and last line, from 1."),
  page: z.int().optional(),
});
export type Passage = z.infer<typeof Passage>;

/** What a search can be narrowed by. */
export const Labels = z.record(z.string(), z.string());
export type Labels = z.infer<typeof Labels>;

/** 32-bit floats, little-endian, as Base64. */
export const PackedVectors = z.object({ dimensions: z.int(), data: z.string() });
export type PackedVectors = z.infer<typeof PackedVectors>;

/** Vectors of different models, or of different lengths, are never compared. */
export const EmbeddingModel = z.object({
  model: z.string().describe("`PROVIDER/MODEL`."),
  dimensions: z.int().optional().describe("Where the model can shorten its vectors."),
});
export type EmbeddingModel = z.infer<typeof EmbeddingModel>;

/** A model's own name may hold almost anything, but no space. */
export function spaceOf({ model, dimensions }: EmbeddingModel): string {
  return dimensions === undefined ? model : `${model} (${dimensions})`;
}

export function modelOf(space: string): EmbeddingModel {
  const [, model = space, dimensions] = /^(.*) \((\d+)\)$/.exec(space) ?? [];
  return { model, dimensions: dimensions === undefined ? undefined : Number(dimensions) };
}
