// Package decision holds every choice that is made about a wake. From its terms,
// its state, a forecast and the time, [Plan.Decide] returns the next state, the
// event to send and the time of the next check.
//
// The package does no I/O and has no clock, lock or cache, so the worker, the
// preview and the backtest all decide alike. A test holds what it may import.
package decision
