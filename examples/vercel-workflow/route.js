// The route for `weatherwake receiver --resume vercel-hook`. In Next.js, this
// file is app/api/weatherwake/route.js as it stands.
import { Webhook } from "standardwebhooks";
import { resumeHook } from "workflow/api";
import { HookNotFoundError } from "workflow/errors";

export async function POST(request) {
  const verifier = new Webhook(process.env.WEATHERWAKE_WEBHOOK_SECRET);
  let event;
  try {
    event = verifier.verify(await request.text(), Object.fromEntries(request.headers));
  } catch {
    return new Response("bad signature", { status: 401 });
  }

  // Whoever registers a wake chooses its resume value, so the prefix keeps them
  // from the app's other hooks.
  const token = event.resume?.token;
  if (typeof token !== "string" || !token.startsWith("weatherwake:")) {
    return new Response('resume.token must start with "weatherwake:"', { status: 400 });
  }

  try {
    await resumeHook(token, event);
  } catch (error) {
    if (!HookNotFoundError.is(error)) throw error;
    // The hook may be yet to come, so the receiver tries again for a while.
    return new Response("no such hook", { status: 404 });
  }
  return new Response("resumed");
}
