// Package bench measures WeatherWake beside the parts that a team would use in its
// place, beside the physical limit, beside its last release, and at up to a million
// wakes. It uses only the public API. docs/measurements.md explains the figures.
//
//	go -C internal/harness/bench test -run '^$' -benchtime 1x -timeout 2h -bench /steady
//
// PostgreSQL is measured if WEATHERWAKE_TEST_DATABASE_URL names a server on
// which it may create and drop databases. SQLite files go in the temporary folder.
package bench
