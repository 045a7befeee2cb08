import type { Call } from "../../commands/letter.ts";
import { type ApprovalQuery, type Screening, STANDING_APPROVALS, type ToolRequest } from "../../commands/tool.ts";
import { parsed } from "../../commands/validation.ts";
import type { Bus } from "../../infra/bus/port.ts";
import { type AnyTool, ApprovalTerms, type ToolContext } from "./define.ts";

/** Whether a call must wait for a person. An approval counts only if it was given under the role that is needed. */
export async function screen(
  tool: AnyTool,
  input: unknown,
  context: ToolContext,
  { stream, input: { role: grantedAs } }: Call<ToolRequest>,
  bus: Bus,
): Promise<Screening> {
  const answer = typeof tool.approval === "function" ? await tool.approval(input, context) : tool.approval;
  if (!answer) return { approved: context.approved, role: grantedAs };

  const terms = parsed(ApprovalTerms, answer === true ? {} : answer, `the approval of tool "${tool.name}"`);
  const { reason = "it asks before every call", role, expires } = terms;
  if (context.approved && (role === undefined || role === grantedAs)) return { approved: true, role: grantedAs };

  const scope = terms.scope ?? (answer === true ? tool.name : undefined);
  const query: ApprovalQuery | false = scope !== undefined && { stream, tool: tool.name, scope, role };

  // Earlier answers that cannot be read just now are no fault of the call: the person is asked again.
  const isCovered = query && (await bus.request<boolean>(STANDING_APPROVALS, query).catch(() => false));
  return isCovered ? { approved: true, role } : { reason, scope, role, expires };
}
