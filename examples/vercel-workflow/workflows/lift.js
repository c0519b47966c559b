import { createHook, FatalError, getWorkflowMetadata, sleep } from "workflow";

// It outlasts the retries of the worker and then of the receiver.
const graceMs = 7 * 24 * 3600 * 1000;

// Parks until the forecast shows a window, or none can come.
export async function lift(request) {
  "use workflow";

  const token = `weatherwake:${getWorkflowMetadata().workflowRunId}`;
  const hook = createHook({ token });
  // With the key, a retried step gets the same wake.
  const wake = await register({ ...request, resume: { token }, idempotency_key: token });

  const limit = new Date(Date.parse(wake.condition.expires_at) + graceMs);
  const event = await Promise.race([hook, sleep(limit)]);
  if (!event) return { action: "no_event" };
  if (event.type !== "wake.met") return { action: "give_up", reason: event.reason };
  const late = Date.parse(event.window.start) < Date.now();
  return { action: late ? "too_late" : "schedule", window: event.window };
}

// Calls a tool of `weatherwake serve --http`, which keeps no sessions.
async function register(request) {
  "use step";

  const response = await fetch(process.env.MCP_URL, {
    method: "POST",
    headers: {
      accept: "application/json, text/event-stream",
      authorization: `Bearer ${process.env.WEATHERWAKE_HTTP_TOKEN ?? ""}`,
      "content-type": "application/json",
    },
    body: JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name: "register_wake", arguments: request },
    }),
  });
  if (!response.ok) throw new Error(`register_wake: HTTP ${response.status}`);
  const { result, error } = await response.json();
  if (error || result.isError) throw new FatalError(error?.message ?? result.content[0].text);
  return result.structuredContent;
}
