// Compiles workflows/ into the routes that the runtime calls. In a framework,
// its workflow plugin does this.
import { StandaloneBuilder } from "@workflow/builders";

await new StandaloneBuilder({
  buildTarget: "standalone",
  workingDir: import.meta.dirname,
  dirs: ["."],
  workflowsBundlePath: ".well-known/workflow/v1/flow.cjs",
  stepsBundlePath: ".well-known/workflow/v1/step.cjs",
  webhookBundlePath: ".well-known/workflow/v1/webhook.js",
}).build();
