// Stands in for a framework: it serves the routes on loopback, with the
// runtime's local world.
import { createRequire } from "node:module";

import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { getRun, start } from "workflow/api";

import { POST as resume } from "./route.js";

// The builder follows plain imports, and these files are its own output.
const built = createRequire(new URL(".well-known/workflow/v1/", import.meta.url));
const flow = built("./flow.cjs");
const step = built("./step.cjs");

const app = new Hono()
  .post("/.well-known/workflow/v1/flow", (c) => flow.POST(c.req.raw))
  .post("/.well-known/workflow/v1/step", (c) => step.POST(c.req.raw))
  .post("/api/weatherwake", (c) => resume(c.req.raw))
  .post("/lifts", async (c) => {
    const run = await start({ workflowId: "workflow//./workflows/lift//lift" }, [await c.req.json()]);
    return c.text(run.runId);
  })
  .get("/lifts/:id", async (c) => c.json(await getRun(c.req.param("id")).returnValue));

serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(process.env.PORT ?? 3000) }, ({ port }) => {
  const url = `http://127.0.0.1:${port}`;
  process.env.WORKFLOW_TARGET_WORLD = "local";
  process.env.WORKFLOW_LOCAL_BASE_URL = url;
  console.error(`msg=listening url=${url}`);
});
