// Package webhook carries a wake's events over HTTP, signed as the Standard
// Webhooks specification describes. It links only the standard library.
//
// To receive events, serve a [Handler] with a [Guard] that stores them, or
// call [Secrets.Verify] from a handler of your own. Package webhook/resume has
// ready-made guards that go on to resume a workflow engine.
//
// To send them, give the engine a [Sender].
//
// An event is delivered at least once, always with the same id and bytes, so
// a receiver must expect repeats.
package webhook
