// Package resume is the receiving end of a wake: it stores each verified event
// as a job, and works through the jobs to resume whatever was parked.
//
//	webhook.Handler ─▶ Worker.Accept ─▶ Queue ─▶ Worker.Run ─▶ Resumer
//
// The sender has its answer as soon as the job is stored, so an engine that is
// down loses nothing. The packages below this one hold the queues that ship
// (sqlite, postgres, memory) and queuetest, the suite that any other must pass.
//
// There is a [Resumer] for [Temporal], [Vercel] Workflow, [TriggerDev],
// [Hatchet], [Inngest] and [Restate], each over plain HTTP with no SDK, and
// one that runs a [Command]. The operator configures the address and the
// credential. A wake's resume value supplies at most an id or a token, which
// cannot change the host or reach another path.
package resume
