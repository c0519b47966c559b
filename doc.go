// Package weatherwake is the map of the module; it exports nothing.
//
// Work that waits on weather parks a condition, a wake, and leaves. A worker
// reads forecasts within a call budget, and sends one signed event when the
// forecast shows a window or none can fit any more. A wake reports a forecast.
// It never says that work is safe.
//
// # Where to start
//
// To embed the engine, build a [github.com/weatherwake/weatherwake/wake.Engine]
// from a store, a forecast client and a notifier. Its examples show each way of
// running one.
//
// To receive events, import [github.com/weatherwake/weatherwake/webhook] alone;
// it links only the standard library. To resume a workflow engine with them, add
// [github.com/weatherwake/weatherwake/webhook/resume].
//
// To give an agent the tools, run cmd/weatherwake-mcp, or add
// [github.com/weatherwake/weatherwake/wake/wakemcp] and
// [github.com/weatherwake/weatherwake/forecast/forecastmcp] to your own server.
//
// To judge rules against hours that you already have, use
// [github.com/weatherwake/weatherwake/rule].
//
// To add a database or a weather service, implement
// [github.com/weatherwake/weatherwake/store.Store] or
// [github.com/weatherwake/weatherwake/forecast.Source], and run the suite that
// is published beside it.
package weatherwake
