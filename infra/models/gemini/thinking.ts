import { type ThinkingConfig, ThinkingLevel } from "@google/genai/web";
import type { Prompt } from "../prompt.ts";

const LEVELS = { low: ThinkingLevel.LOW, medium: ThinkingLevel.MEDIUM, high: ThinkingLevel.HIGH };
const BUDGETS = { low: 2048, medium: 8192, high: 24_576 };

/** These think without being asked, up to this many tokens. */
const THINKS_UNASKED = /^gemini-2\.5-(pro|flash)$/;
const UNASKED_BUDGET = 8192;

const LEAST_FOR_PRO = 128;
const LEAST_FOR_LITE = 512;

/** Thoughts count against `maxOutputTokens`, so a budget leaves half of that for the answer. */
export function thinkingConfig({ model, thinking, maxTokens }: Prompt): ThinkingConfig | undefined {
  if (!model.startsWith("gemini-2")) return thinking && { includeThoughts: true, thinkingLevel: LEVELS[thinking] };

  const room = Math.floor((maxTokens ?? Number.POSITIVE_INFINITY) / 2);
  if (!thinking) {
    return THINKS_UNASKED.test(model) && room < UNASKED_BUDGET ? { thinkingBudget: allowed(room, model) } : undefined;
  }

  const thinkingBudget = allowed(Math.min(BUDGETS[thinking], room), model);
  return { includeThoughts: thinkingBudget > 0, thinkingBudget };
}

/** Pro cannot stop thinking, and Flash-Lite cannot think only a little. */
function allowed(budget: number, model: string): number {
  if (model.includes("-pro")) return Math.max(budget, LEAST_FOR_PRO);
  return model.includes("-lite") && budget < LEAST_FOR_LITE ? 0 : budget;
}
