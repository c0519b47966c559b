// Drives the HTTP API through types generated from its OpenAPI document. The
// test generates api.d.ts beside a copy of this file, and type-checks the two.
import createClient from "openapi-fetch";
import type { paths } from "./api.d.ts";

declare const process: { argv: string[] };
const [baseUrl, token] = process.argv.slice(2);
const client = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${token}` } });

function expect<T>(what: string, got: T, want: T) {
  if (JSON.stringify(got) !== JSON.stringify(want)) {
    throw new Error(`${what}: got ${JSON.stringify(got)}, want ${JSON.stringify(want)}`);
  }
}

const body = {
  location: { latitude: 35.7796, longitude: -78.6382 },
  rules: ["wind_gust_kmh < 30"],
  source: "synthetic" as const,
  idempotency_key: "lift-42",
  tags: ["crane"],
  min_notice_hours: 2,
  resume: { job: 42 },
};
const first = await client.POST("/v1/wakes", { body });
expect("registering", [first.response.status, first.error?.detail], [201, undefined]);
const id: string = first.data!.wake_id;

const again = await client.POST("/v1/wakes", { body });
expect("repeating", [again.response.status, again.data?.wake_id], [200, id]);

const conflict = await client.POST("/v1/wakes", { body: { ...body, for_hours: 2 } });
expect("a conflict", [conflict.error?.code, conflict.error?.field], ["key_conflict", "for_hours"]);

const updated = await client.PATCH("/v1/wakes/{id}", {
  params: { path: { id } },
  body: { for_hours: 3, label: "Tower crane", min_notice_hours: null },
});
const condition = updated.data?.condition;
expect("updating", [updated.data?.revision, condition?.for_hours, condition?.min_notice_hours], [2, 3, undefined]);

const listed = await client.GET("/v1/wakes", { params: { query: { tag: "crane", search: "tower", order: "soonest" } } });
expect("listing", listed.data?.items.map((wake) => [wake.wake_id, wake.label]), [[id, "Tower crane"]]);

const cancelled = await client.DELETE("/v1/wakes/{id}", { params: { path: { id } } });
expect("cancelling", cancelled.data?.status, "cancelled");

// The types must refuse what the server does.
// @ts-expect-error location is required
const incomplete = await client.POST("/v1/wakes", { body: { rules: body.rules } });
expect("bad input", [incomplete.error?.code, incomplete.error?.field], ["invalid_input", "location"]);
