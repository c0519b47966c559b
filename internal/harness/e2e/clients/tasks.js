// Parks a wake through the official client and its tasks extension, hangs up, and
// is woken through another server process.
//
//	node tasks.js PROGRAM [URL URL]
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { createTaskSessionFromClient, resultFromTaskOutcome } from "@modelcontextprotocol/ext-tasks/client";

const [program, ...urls] = process.argv.slice(2);
const clientInfo = { name: "test", version: "1" };
const clientCapabilities = { extensions: { "io.modelcontextprotocol/tasks": {} } };

// The extension leaves it to the host to send its requests.
function dispatcher(transport) {
  const waiting = new Map();
  const pass = transport.onmessage;
  transport.onmessage = (message, extra) => (waiting.get(message.id) ?? pass)(message, extra);
  return (request, options) =>
    new Promise((resolve, reject) => {
      const id = randomUUID();
      waiting.set(id, ({ result, error }) => resolve(error ? { kind: "error", error } : { kind: "result", result }));
      transport.send({ jsonrpc: "2.0", id, ...request }, { headers: options?.context?.headers }).catch(reject);
    });
}

async function connect(url) {
  const transport = url
    ? new StreamableHTTPClientTransport(new URL(url))
    : new StdioClientTransport({ command: program, args: ["serve"], env: process.env });
  const client = new Client(clientInfo, { capabilities: clientCapabilities, versionNegotiation: { mode: "auto" } });
  await client.connect(transport);
  const session = createTaskSessionFromClient(client, {
    endpointId: "weatherwake",
    rawDispatch: dispatcher(transport),
    v2RequestFraming: { protocolVersion: "2026-07-28", clientInfo, clientCapabilities },
  });
  const call = async (name, args) => finish(await session.callTool(name, args));
  return { session, call, close: () => session.close().then(() => client.close()) };
}

async function finish(execution) {
  const result = resultFromTaskOutcome((await execution.settle()).outcome);
  assert.ok(!result.isError, result.content[0].text);
  return result.structuredContent;
}

const work = () => execFileSync(program, ["worker", "--once"], { stdio: "ignore" });

const first = await connect(urls[0]);
const { wake_id } = await first.call("register_wake", {
  location: { latitude: 35.7796, longitude: -78.6382 },
  source: "synthetic",
  rules: ["wind_gust_kmh < 30"],
  min_notice_hours: 1,
  lead_hours: 24,
  watch: true,
  resume: { step: "lift" },
});
const parked = await first.session.callTool("wait_for_wake", { wake_id });
assert.equal(parked.kind, "task");
let reference;
await parked.handoff((saved) => (reference = saved));
await first.close();

work();
const second = await connect(urls[1]);
const { event: met } = await finish(await second.session.resumeTask(reference));
assert.deepEqual([met.type, met.resume], ["wake.met", { step: "lift" }]);

// Cancelling a task leaves its wake.
const next = { wake_id, after_sequence: met.sequence };
await (await second.session.callTool("wait_for_wake", next)).cancel();
assert.equal((await second.call("wake_status", { wake_id })).status, "watching");

const waiting = await second.session.callTool("wait_for_wake", next);
assert.equal(waiting.kind, "task");
await second.call("update_wake", { wake_id, rules: ["wind_gust_kmh < 1"] });
work();
assert.equal((await finish(waiting)).event.type, "wake.revoked");
await second.close();
