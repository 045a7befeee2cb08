/** Where a call's idempotency key stands in its `_meta`. MCP has no field of its own for one. */
export const KEY_IN_META = "troupe/idempotencyKey";
