// Calls every tool through the TypeScript SDK, which throws if a reply does not
// fit the tool's output schema.
//
//	node sdk.js PROGRAM [URL]
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [program, url] = process.argv.slice(2);
const headers = { authorization: `Bearer ${process.env.WEATHERWAKE_HTTP_TOKEN}` };
const client = new Client({ name: "test", version: "1" });
await client.connect(
  url
    ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } })
    : new StdioClientTransport({ command: program, args: ["serve"], env: process.env }),
);

// The SDK validates only against schemas that it has listed.
const { tools } = await client.listTools();
assert.equal(tools.filter((tool) => tool.outputSchema).length, 17);
const uncalled = new Set(tools.map((tool) => tool.name));

async function call(name, args = {}) {
  const what = `${name} ${JSON.stringify(args)}`;
  const result = await client.callTool({ name, arguments: args }).catch((cause) => {
    throw new Error(what, { cause });
  });
  assert.ok(!result.isError && result.content[0].text, `${what}: ${result.content[0].text}`);
  uncalled.delete(name);
  return result.structuredContent;
}

async function refused(name, args, cause) {
  const result = await client.callTool({ name, arguments: args });
  assert.equal(result.isError, true, name);
  assert.match(result.content[0].text, cause);
}

const day = (offset) => new Date(Date.now() + offset * 86_400_000).toISOString().slice(0, 10);
const raleigh = { latitude: 35.7796, longitude: -78.6382 };

async function lookups() {
  const { items: places } = await call("weather_search_locations", { query: "Oslo" });
  const location = { location_id: places[0].location_id };

  for (const [style, temperature, want] of [
    [{}, "temperature_c", 10],
    [{ units: "imperial", response_format: "json" }, "temperature_f", 50],
  ]) {
    const ask = (name, args) => call(name, { location, ...style, ...args });
    assert.equal((await ask("weather_get_current_conditions"))[temperature], want);
    assert.equal((await ask("weather_get_hourly_forecast")).items[0][temperature], want);
    assert.equal((await ask("weather_get_daily_forecast", { days: 3 })).items.length, 3);
    assert.ok((await ask("weather_get_historical_weather", { start_date: day(-20), end_date: day(-19) })).count > 0);
  }
  assert.equal((await call("weather_get_air_quality", { location })).us_aqi, 10);
  assert.equal((await call("weather_get_alerts", { location: raleigh })).items[0].event, "Wind Advisory");
  assert.deepEqual((await call("weather_get_alerts", { location: raleigh, severity: "extreme" })).items, []);
  await refused("weather_get_hourly_forecast", { location, limit: 49 }, /limit/);
}

async function wakes() {
  assert.match(JSON.stringify(await call("list_wake_metrics")), /wind_gust_kmh/);
  assert.deepEqual((await call("list_wakes")).items, []);

  const calm = { location: raleigh, source: "synthetic", rules: ["wind_gust_kmh < 30"], for_hours: 3, min_notice_hours: 1, lead_hours: 24 };
  const never = { ...calm, rules: ["wind_gust_kmh < 1"] };
  assert.equal((await call("preview_wake", { ...calm, confidence: 0.5, fields: ["all"] })).window.hours.length, 3);
  assert.equal((await call("preview_wake", never)).window, null);
  const { location: site, ...anywhere } = calm;
  assert.equal((await call("find_windows", { ...anywhere, locations: [{ ...site, label: "Yard" }] })).items[0].label, "Yard");
  await refused("register_wake", { ...calm, rules: ["gust < 30"] }, /wind_gust_kmh/);

  // Each gives a status, and a field that only such a wake has.
  const cases = [
    ["met", "confidence", { ...calm, confidence: 0.5, label: "lift", idempotency_key: "42", resume: { run: [1, null] } }],
    ["watching", "window", { ...calm, watch: true, resume: "text" }],
    ["pending", "sightings", { ...calm, confirmations: 2, resume: 7 }],
    ["pending", "closest", never],
    ["pending", "last_error", { ...calm, source: "nws" }],
    ["expired", "reason", { ...never, for_hours: 1, min_notice_hours: 0, within_hours: 1 }],
    ["cancelled", "settled_at", calm],
  ];
  const ids = [];
  for (const [, , request] of cases) ids.push({ wake_id: (await call("register_wake", request)).wake_id });
  assert.equal((await call("update_wake", { ...ids.at(-1), label: "moved" })).revision, 2);
  await call("cancel_wake", ids.at(-1));
  for (let pass = 0; pass < 100 && (await call("list_wakes", { status: "expired" })).items.length === 0; pass++) {
    spawnSync(program, ["worker", "--once"]); // it exits with 1, as the target is down
  }

  for (const [i, [status, field]] of cases.entries()) {
    const wake = await call("wake_status", ids[i]);
    assert.ok(wake.status === status && wake[field], `want ${status} with ${field}: ${JSON.stringify(wake)}`);
  }
  assert.ok((await call("wake_status", ids[0])).delivery.events[0].attempts.length > 0);
  assert.equal((await call("wait_for_wake", ids[0])).event.type, "wake.met");
  assert.equal((await call("wait_for_wake", ids[3])).waiting, true); // this client has no tasks, and is not kept waiting
  assert.equal((await call("wake_track_record")).all.windows, 0);
  const first = await call("list_wakes", { limit: 4 });
  const rest = await call("list_wakes", { cursor: first.next_cursor });
  assert.equal(first.items.length + rest.items.length, cases.length);
  await refused("cancel_wake", ids[0], /met/);
}

try {
  await lookups();
  await wakes();
  assert.deepEqual([...uncalled], []);
} finally {
  await client.close();
}
