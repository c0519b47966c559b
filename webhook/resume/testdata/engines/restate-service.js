// A Restate workflow that parks on an awakeable and returns what resolves it.
import http2 from "node:http2";
import * as restate from "@restatedev/restate-sdk";

// The SDK uses this, which Node 20 lacks.
Promise.withResolvers ??= () => {
  const parts = {};
  parts.promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }));
  return parts;
};

const lift = restate.workflow({
  name: "lift",
  handlers: {
    run: async (ctx) => {
      const { id, promise } = ctx.awakeable();
      await ctx.promise("id").resolve(id);
      return await promise;
    },
    awakeable: async (ctx) => await ctx.promise("id"),
  },
});

http2
  .createServer(restate.createEndpointHandler({ services: [lift] }))
  .listen(Number(process.argv[2]), "127.0.0.1");
