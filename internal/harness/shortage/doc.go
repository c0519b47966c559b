// Package shortage measures what a fleet of sites loses when its budget is too
// small. It runs the same wakes through two engines on archived forecasts, one with
// the budget and one with no limit.
package shortage
